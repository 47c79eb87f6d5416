import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, writeFiles } from '../../testing/index.js';
import { rationaleFromExperiments } from '../controllers/static-rationale.js';
import {
  auditStatically,
  library,
  missing,
  outcomes,
  plan,
  program,
  SIMPLE,
  sessionOn,
  verdicts,
  versions,
} from '../testing/index.js';

const driver = (main: string) => ({ 'poc/driver.c': program(main) });

function script(source: string) {
  const [before, after] = versions(source);
  return sessionOn({ 'lib.py': before }, { 'lib.py': after });
}

const python = (main: string) => ({
  files: { 'poc/try.py': `import lib, sys\nn = int(sys.argv[1])\n${main}\n` },
  build: undefined,
  run: 'python3 poc/try.py 9',
  control: 'python3 poc/try.py 1',
});

test('a new parameter confirms the function that checks it, and none that passes it on', async () => {
  const session = await script(`def take(n«|,
         most=None»):
«|    if most is not None and n > most:
        return 0
»    return n

def relay(n«|, most=None»):
    return take(n«|, most»)

def api(n):
    return relay(n«|, 7»)
`);
  const oracle = {
    type: 'assertion',
    property: 'At most 7 are taken.',
    violated_when: { output_matches: '^9$' },
  };
  await session.attempt(plan({ functions: ['take'], ...python('print(lib.api(n))'), oracle }));
  expect(outcomes(session)).toEqual({ take: 'confirmed', relay: 'undecided', api: 'undecided' });
  expect(verdicts(session).take.rationale).toContain('its old body under the new signature');
  expect(missing(session, 'relay')).toContain('only passes on new arguments');
});

test("a plan's hybrid separates a function whose result changes too, and never clears one", async () => {
  const session = await sessionOn(
    ...library(
      `static void put(char *p, int n) { p[n] = 1; }
static «void|int» fill(char *p, int n«|, int size») {
«|  if (n >= size) return -1;
»  put(p, n);
«|  return 0;
»}
int api(int n) {
  char *p = malloc(8);
  «|int result = »fill(p, n«|, 8»);
  free(p);
  return «0|result»;
}`,
      'int api(int n);',
    ),
    [{ dataset: 'set', instance: '1', function: 'fill' }],
  );
  const attack = { functions: ['fill'], files: driver('api(n);'), run: './t 8', control: './t 1' };
  const without = (line: RegExp) => ({
    ...attack,
    hybrids: [{ function: 'fill', text: session.record.binding.functions[0].fixed.text.replace(line, '') }],
  });
  await session.attempt(plan(attack));
  expect(missing(session, 'fill')).toContain('Try `hybrids` in the plan');
  await expect(session.attempt(plan(without(/put.*/)))).rejects.toThrow('drops or moves');
  await session.attempt(plan(without(/return 0;/)));
  expect(verdicts(session).fill).toMatchObject({ outcome: 'undecided', against: [] });
  await session.attempt(plan(without(/if \(n.*/)));
  expect(verdicts(session).fill).toMatchObject({ outcome: 'confirmed', notes: [{ type: 'joint-fix' }] });
});

test('a joint fix of a hang confirms the function whose own loop runs away', async () => {
  const session = await sessionOn(
    ...library(
      `static int step(int n) {
  return n > 7 ? «0|-1» : 1;
}
int walk(int n) {
  volatile int at = 0;
  int by = step(n);
  while (at < 3) {
«|    if (by < 0) return -1;
»    at = by > 0 ? at + by : at;
  }
  return 0;
}`,
      'int walk(int n);',
    ),
  );
  const attack = { functions: ['walk'], files: driver('walk(n);'), run: './t 8', control: './t 1' };
  await session.attempt(plan({ ...attack, oracle: { type: 'hang' }, timeout_seconds: 2 }));
  expect(outcomes(session)).toEqual({ step: 'undecided', walk: 'confirmed' });
  expect(verdicts(session).walk.rationale).toContain('the loop that runs away is its own');
});

test('an old guard counts only if the attack does harm without it', async () => {
  const session = await script(`def take(n):«|  # at most seven»
    if n < 0:
        return 0
    if n > 7:
        return 7
    return n
`);
  const oracle = {
    type: 'assertion',
    property: 'At most 7 are taken.',
    violated_when: { output_matches: '^9$' },
  };
  const naming = (line: number, condition: string) =>
    plan({
      functions: ['take'],
      ...python('print(lib.take(n))'),
      oracle,
      old_guards: [{ function: 'take', line, condition }],
    });
  const argue = (attempt: number) =>
    session.argue({
      function: 'take',
      attempt,
      text: 'It holds.',
      citations: [{ side: 'vulnerable', line: 4, quote: 'if n > 7:' }],
    });
  await expect(session.attempt(naming(4, 'n > 8'))).rejects.toThrow('line 4 reads "if n > 7:"');
  await session.attempt(naming(2, 'n < 0'));
  argue(1);
  expect(missing(session, 'take')).toContain('for line 2, the attack does no harm without it either');
  await session.attempt(naming(4, 'n > 7'));
  argue(2);
  expect(verdicts(session).take).toMatchObject({
    outcome: 'label_correction',
    against: [{ type: 'old-guard-held' }],
  });
});

test('an inert change that the witness never calls is corrected once another run covers it', async () => {
  const session = await script(`import sys
def take(n):
    return «n|min(n, 7)»

def show(n):
«|    print("show", file=sys.stderr)
»    return str(n)
`);
  const oracle = {
    type: 'assertion',
    property: 'At most 7 are taken.',
    violated_when: { output_matches: '^9$' },
  };
  const attempt = async (main: string) => {
    await session.attempt(plan({ functions: ['take', 'show'], ...python(main), oracle }), 'upstream');
    for (const rationale of rationaleFromExperiments(session)) session.argue(rationale);
  };
  await attempt('lib.show(n)');
  expect(outcomes(session).show).toBe('undecided');
  await attempt('print(lib.take(n))');
  expect(verdicts(session).show).toMatchObject({
    outcome: 'label_correction',
    against: [{ type: 'inert-change', attempt: 2 }],
  });
});

test('tests that fail before the fix and pass after it are reported, and decide only with a property', async () => {
  const [before, after] = versions('def admits(user):\n    return «bool(user)|user == "owner"»\n');
  const fix = { 'door.py': after, 'tests/test_door.py': 'import door\nassert not door.admits("guest")\n' };
  const run = 'python3 tests/test_door.py';
  expect(verdicts(await auditStatically({ 'door.py': before }, fix, { run })).admits).toMatchObject({
    outcome: 'undecided',
    missing: expect.arrayContaining([expect.stringContaining('fail before the fix and pass after it')]),
    notes: [{ type: 'tests-differ' }],
  });
  const stated = await auditStatically({ 'door.py': before }, fix, {
    run,
    property: 'Only the owner is admitted.',
  });
  expect(verdicts(stated).admits).toMatchObject({
    outcome: 'confirmed',
    notes: [{ type: 'stated-property' }],
  });
});

const GRAMMAR = `%{
#include <stdlib.h>
int yylex(void);
void yyerror(const char *why) { (void)why; }
%}
%token NUMBER
%%
input: NUMBER {
«|  if ($1 > 7) YYABORT;
»  char *slots = malloc(8);
  slots[$1] = 1;
  free(slots);
} ;
%%
int parse(void) { return yyparse(); }
`;

const LEXER = `%option noyywrap
%{
#include "calc.h"
«|/* Numbers are all that there is. */
»%}
%%
[0-9]+ { yylval = atoi(yytext); return NUMBER; }
.|\\n ;
`;

const MAKEFILE = `t: calc.c scan.c poc/driver.c
\t$(CC) $(CFLAGS) $^ $(LDFLAGS) -o $@
calc.c: calc.y
\techo regenerated >> $@
scan.c: scan.l
\techo regenerated >> $@
`;

function generated(side: number) {
  const cwd = scratch();
  writeFiles(cwd, { 'calc.y': versions(GRAMMAR)[side], 'scan.l': versions(LEXER)[side], Makefile: MAKEFILE });
  execFileSync('sh', ['-c', 'bison -d -o calc.c calc.y && flex -o scan.c scan.l'], { cwd });
  const names = ['calc.y', 'calc.c', 'calc.h', 'scan.l', 'scan.c', 'Makefile'];
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(cwd, name), 'utf8')]));
}

test('a function in which only a line directive changed gets hybrids of its own', async () => {
  const [before, after] = versions('int other(int x) {\n#line «10|17» "g.y"\n  return x + 1;\n}\n');
  const session = await sessionOn({ ...SIMPLE[0], 'g.c': before }, { ...SIMPLE[1], 'g.c': after });
  const files = driver('int other(int); other(n); put(n);');
  const build = '$CC $CFLAGS -I. lib.c g.c poc/driver.c $LDFLAGS -o t';
  await session.attempt(plan({ functions: ['put'], files, build, run: './t 8', control: './t 1' }));
  for (const rationale of rationaleFromExperiments(session)) session.argue(rationale);
  expect(outcomes(session)).toEqual({ put: 'confirmed', other: 'label_correction' });
});

test('a regenerated parser is confirmed, and its lexer, in which only lines moved, is corrected', async () => {
  const session = await sessionOn(generated(0), generated(1), [
    { dataset: 'set', instance: '1', file: 'calc.y', function: 'yyparse' },
    { dataset: 'set', instance: '2', file: 'scan.c', function: 'yylex' },
  ]);
  const files = { 'poc/driver.c': 'int parse(void);\nint main(void) { parse(); return 0; }\n' };
  await session.attempt(
    plan({ functions: ['yyparse'], files, build: 'make', run: 'echo 8 | ./t', control: 'echo 1 | ./t' }),
  );
  for (const rationale of rationaleFromExperiments(session)) session.argue(rationale);
  expect(session.record.binding.labels).toMatchObject([
    { file: 'calc.c', generated_from: 'calc.y' },
    { file: 'scan.c', generated_from: 'scan.l' },
  ]);
  // The crash comes after the lexer has run, so only a hybrid shows its old version running to the end.
  expect(verdicts(session).yylex.against.map(({ type }) => type)).toContain('cleared-by-witness');
  expect(verdicts(session)).toMatchObject({
    yyparse: {
      outcome: 'confirmed',
      rationale: expect.stringContaining(' at calc.c:'),
      notes: [{ text: 'calc.c is generated from calc.y.' }],
    },
    yylex: { missing: [], outcome: 'label_correction' },
  });
});
