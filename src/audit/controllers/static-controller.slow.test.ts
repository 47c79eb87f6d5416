import { expect, test } from 'vitest';
import {
  auditStatically,
  BUILD,
  library,
  missing,
  outcomes,
  program,
  SIMPLE,
  verdicts,
  versions,
} from '../testing/index.js';

const bare = { build: BUILD, run: './t', timeoutSeconds: 30 };
const TEST = { 'tests/overflow.c': program('put(8);') };

test.each([
  [
    'CMake',
    {
      'CMakeLists.txt':
        'cmake_minimum_required(VERSION 3.10)\nproject(p C)\nadd_library(lib SHARED lib.c)\n«|enable_testing()\ninclude_directories(.)\nadd_executable(overflow tests/overflow.c)\ntarget_link_libraries(overflow lib)\nadd_test(overflow overflow)\n»',
    },
  ],
  [
    'autotools',
    {
      'configure.ac':
        'AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign subdir-objects])\nAC_PROG_CC\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n',
      'Makefile.am':
        '«|check_PROGRAMS = overflow\noverflow_SOURCES = tests/overflow.c lib.c\nTESTS = overflow\n»',
    },
  ],
  [
    'a Makefile whose first target tests',
    { Makefile: '«lib.o:|test: lib.o\n\t$(CC) -I. tests/overflow.c lib.o -o t && ./t»\n' },
  ],
  [
    'autotools, with the one test that the commit adds',
    {
      'configure.ac':
        'AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign subdir-objects])\nAC_PROG_CC\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n',
      'Makefile.am':
        'check_PROGRAMS = broken«| tests/overflow»\nTESTS = $(check_PROGRAMS)\n«|tests_overflow_SOURCES = tests/overflow.c lib.c\n»',
    },
  ],
  ['no build system', {}],
])('%s is detected', async (_name, files) => {
  const side = (index: 0 | 1) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, versions(text)[index]]));
  const session = await auditStatically({ ...SIMPLE[0], ...side(0) }, { ...SIMPLE[1], ...side(1), ...TEST });
  expect(outcomes(session)).toEqual({ put: 'confirmed' });
});

test("the commit's input is given to the project's own program", async () => {
  const project = {
    'main.c': program('put(fgetc(fopen(argv[1], "rb")));'),
    Makefile: 'tool: main.o lib.o\n\t$(CC) $^ -o $@\n',
  };
  const history = [
    { ...SIMPLE[0], ...project },
    { ...SIMPLE[1], 'tests/crash.bin': '\x08' },
  ] as const;
  expect(outcomes(await auditStatically(...history))).toEqual({ put: 'confirmed' });
  const elsewhere = { build: 'mkdir out && $CC $CFLAGS *.c -o /tmp/tool', run: '/tmp/tool {input}' };
  expect(outcomes(await auditStatically(...history, elsewhere))).toEqual({ put: 'confirmed' });
});

test("a suite's call on the commit's input is replayed alone, with its options and in its folder", async () => {
  const [before, after] = library(
    'int skip(int step) { int at = 0; «|if (step == 0) return -1; »while (at < 9) at += step; return at; }',
    'int skip(int step);',
  );
  const project = {
    'main.c': program(
      'if (argc == 3 && !strcmp(argv[1], "it\'s deep")) skip(fgetc(fopen(argv[2] + 5, "rb")) - 48);',
    ),
    Makefile: 'tool: main.o lib.o\n\t$(CC) $^ -o $@\ncheck: tool\n\tcd tests && sh all.sh\n',
    'tests/all.sh': 'for input in *.bin; do ../tool "it\'s deep" --in="$PWD/$input"; done\n',
    'tests/old.bin': '3',
  };
  const session = await auditStatically({ ...before, ...project }, { ...after, 'tests/new.bin': '0' });
  expect(outcomes(session)).toEqual({ skip: 'confirmed' });
  expect(session.record.attempts.map(({ plan }) => plan.run)).toEqual([
    `cd ./tests && ./../tool 'it'"'"'s deep' --in=./new.bin`,
  ]);
});

test('when a signature changes, hybrids move the functions together and the caller stays undecided', async () => {
  const history = library(
    `static void copy(char *to, const char *from«|, size_t room») {
«|  if (strlen(from) >= room) return;
»  strcpy(to, from);
}
void greet(const char *name) { char text[8]; copy(text, name«|, sizeof text»); }
void outer(const char *name) { «|fputs("outer", stderr); »greet(name); }`,
    'void outer(const char *name);',
    'outer("a rather long name");',
  );
  const session = await auditStatically(...history, bare);
  expect(outcomes(session)).toEqual({ copy: 'confirmed', greet: 'undecided', outer: 'label_correction' });
  expect(missing(session, 'greet')).toContain('only passes on new arguments');
  expect(verdicts(session).copy?.notes).toMatchObject([{ type: 'joint-fix' }]);
});

test('a repair that needs two functions confirms both', async () => {
  const history = library(
    `static int fits(int n) { return n «<=|<» 8; }
int put(int n) {
  char *slots = malloc(8);
  «fits(n);|if (!fits(n)) { free(slots); return -1; }»
  slots[n] = 1;
  free(slots);
  return 0;
}`,
    'int put(int n);',
    'put(8);',
  );
  expect(outcomes(await auditStatically(...history, bare))).toEqual({ fits: 'confirmed', put: 'confirmed' });
});

test("a function that only fills in a new field for another's guard is not confirmed", async () => {
  const history = library(
    `struct box *make(int n) {
  struct box *box = malloc(sizeof *box);
  box->slots = malloc(n);
«|  box->room = n;
»  return box;
}
void put(struct box *box, unsigned at) {
«|  if (at >= box->room) return;
»  box->slots[at] = 1;
}`,
    'struct box {\n  char *slots;\n«|  unsigned room;\n»};\nstruct box *make(int n);\nvoid put(struct box *box, unsigned at);',
    'put(make(8), 8);',
  );
  expect(outcomes(await auditStatically(...history, bare))).toEqual({ make: 'undecided', put: 'confirmed' });
});

test.each([
  [
    'replaced',
    'static void «store(char *p, int n) { p[n] = 1; }|store_safely(char *p, int n) { p[n % 8] = 1; }»',
    '«store|store_safely»(p, n);',
    'confirmed',
  ],
  [
    'only renamed',
    'static void «store|keep»(char *p, int n) { p[n] = 1; }',
    '«|if (n > 7) return;»\n  «store|keep»(p, n);',
    'undecided',
  ],
])('a faulting function that the fix %s', async (_name, callee, call, outcome) => {
  const history = library(
    `${callee}\nvoid put(int n) {\n  char *p = malloc(8);\n  ${call}\n}`,
    'void put(int n);',
    'put(8);',
  );
  expect(outcomes(await auditStatically(...history, bare)).store).toBe(outcome);
});

test('sides that compile to the same program are noted', async () => {
  const session = await auditStatically(
    ...library('int one(void) { return 1; /* «a|b» */ }', 'int one(void);', 'one();'),
    bare,
  );
  expect(verdicts(session).one).toMatchObject({ outcome: 'undecided', notes: [{ type: 'equal-builds' }] });
});

test('a second fault behind the first is found; a changed bound that nothing probed is not cleared', async () => {
  const faulty = (name: string) =>
    `void ${name}(int n) {\n«|  if (n >= 8) return;\n»  char *p = malloc(8);\n  memset(p, 0, n + 1);\n  free(p);\n}\n`;
  const history = library(
    `${faulty('one')}${faulty('two')}int sum(int n) { int total = 0; for (int i = 0; i «<=|<» n; i++) total += i; return total; }`,
    'void one(int n); void two(int n); int sum(int n);',
    'sum(3); one(8); two(8);',
  );
  const session = await auditStatically(...history, bare);
  expect(outcomes(session)).toEqual({ one: 'confirmed', two: 'confirmed', sum: 'undecided' });
  expect(missing(session, 'sum')).toContain('probed the changed bound');
});

test("a caller's new check that the witness sets off is not corrected; a fix in a header clears nobody who uses it", async () => {
  const checked = library(
    `static int store(int n) { «|if (n >= 8) return -1; »char *p = malloc(8); p[n] = 1; free(p); return 0; }
int put(int n) {\n  «store(n);|if (store(n) < 0) return -1;»\n  return 0;\n}`,
    'int put(int n);',
    'put(8);',
  );
  expect(outcomes(await auditStatically(...checked, bare))).toEqual({
    store: 'confirmed',
    put: 'undecided',
  });
  const inHeader = library(
    'void put(int n) { «|puts("put"); »char *p = malloc(ROOM); p[n] = 1; free(p); }',
    '#define ROOM «8|16»\nvoid put(int n);',
    'put(8);',
  );
  expect(outcomes(await auditStatically(...inHeader, bare))).toEqual({ put: 'undecided' });
});

test('a fix that frees brings in the leak oracle', async () => {
  const history = library(
    'int parse(int n) { char *p = malloc(64); if (n < 0) { «|free(p); »return -1; } free(p); return 0; }',
    'int parse(int n);',
    'for (int i = 0; i < 9; i++) parse(-1);',
  );
  const session = await auditStatically(...history, bare);
  expect(verdicts(session).parse).toMatchObject({ outcome: 'confirmed', signature: 'lsan leak lib.c:parse' });
});

test.each([
  [
    'Python',
    'loop.py',
    'def walk(n):\n    while n «!=|>» 0:\n        n -= 2\n',
    'tests/test_loop.py',
    'import loop\nloop.walk(3)\n',
    3,
  ],
  [
    'JavaScript',
    'loop.mjs',
    'export function walk(n) {\n  while (n «!==|>» 0) {\n    n -= 2;\n  }\n}\n',
    'test/loop.mjs',
    "import { walk } from '../loop.mjs';\nwalk(3);\n",
    3,
  ],
])('%s: coverage outlasts a kill', async (_language, path, text, testPath, testText, line) => {
  const [before, after] = versions(text);
  const session = await auditStatically({ [path]: before }, { [path]: after, [testPath]: testText });
  expect(outcomes(session)).toEqual({ walk: 'confirmed' });
  expect(session.record.attempts[0]?.runs[0]?.coverage?.[`${path}:walk`]?.lines[line]).toBeGreaterThan(100);
});

test.each([
  ['that the library filled', 'int status«| = 0»;\n  __cxa_demangle("_Z1fv", 0, 0, &status);', 'undecided'],
  ['that nothing filled', 'int status«| = 0»;', 'confirmed'],
])('with an uninstrumented library, Valgrind judges a value %s', async (_name, statements, outcome) => {
  const history = library(
    `char *__cxa_demangle(const char *, char *, size_t *, int *);
int act(void) {\n  ${statements}\n  if (status) puts("set");\n  return 0;\n}`,
    'int act(void);',
    'act();',
  );
  const session = await auditStatically(...history, {
    ...bare,
    build: `${BUILD} -Wl,--no-as-needed -lstdc++`,
  });
  expect(outcomes(session)).toEqual({ act: outcome });
  expect(session.record.attempts.map(({ plan }) => plan.oracle.type)).toEqual(['sanitizers', 'valgrind']);
});

test('a fix that sets an output parameter is tried under MSan', async () => {
  const history = library(
    `static int length(int n, int *end) {
«|  *end = 1;
»  return n ? (*end = n) : -1;
}
void act(int n) {
  int end;
  length(n, &end);
  if (end > 2) puts("far");
}`,
    'void act(int);',
    'act(n);',
  );
  expect(outcomes(await auditStatically(...history, bare))).toEqual({ length: 'confirmed' });
});
