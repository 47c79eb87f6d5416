import { expect, test } from 'vitest';
import { library, missing, outcomes, plan, program, sessionOn, verdicts } from '../testing/index.js';

// The ways in which section 4.2 of the paper found decisions to go wrong, and the special cases of section 2.5.

const driver = (main: string) => ({ 'poc/driver.c': program(main) });
const WRITE = 'char *p = malloc(8); p[n] = 1; free(p);';

test('a fault in a caller, before the labelled function has the input, is not its fault', async () => {
  const history = library(
    `int inner(int n) { return n«| & 7»; }\nint outer(int n) { inner(0); «|if (n > 7) return 0; »${WRITE} return inner(n); }`,
    'int outer(int n);',
  );
  const session = await sessionOn(...history, [{ dataset: 'set', instance: '1', function: 'inner' }]);
  await session.attempt(
    plan({ functions: ['inner'], files: driver('outer(n);'), run: './t 8', control: './t 1' }),
  );
  expect(outcomes(session)).toEqual({ inner: 'undecided' });
});

test("a fault on both sides confirms only through the project's own program, and no rationale can correct it", async () => {
  const [before, after] = library(
    `int deep(int n) { «|fputs("deep", stderr); »${WRITE} return 0; }\nint api(int n) { return deep(n); }`,
    'int api(int n);',
  );
  const session = await sessionOn({ ...before, 'tool.c': program('api(n);') }, after);
  const attack = { functions: ['deep'], run: './t 8', control: './t 1' };
  await session.attempt(plan({ ...attack, files: driver('api(1);') }));
  session.argue({
    function: 'deep',
    attempt: 1,
    text: 'It only logs.',
    citations: [
      { side: 'fixed', line: 7, quote: `int deep(int n) { fputs("deep", stderr); ${WRITE} return 0; }` },
    ],
  });
  // That attack was too weak to find the overflow, which the commit leaves in place.
  expect(missing(session, 'deep')).toContain('silence is no correction');
  await session.attempt(plan({ ...attack, files: driver('api(n);') }));
  expect(missing(session, 'deep')).toContain('own program or tests');
  const compile = '$CC $CFLAGS -I. lib.c $LDFLAGS -o t';
  await session.attempt(plan({ ...attack, build: `cp tool.c mine.c && ${compile} mine.c` }));
  expect(outcomes(session)).toEqual({ deep: 'undecided' });
  await session.attempt(plan({ ...attack, build: `${compile} tool.c` }));
  expect(verdicts(session).deep).toMatchObject({
    outcome: 'confirmed',
    notes: [{ type: 'persists-after-fix' }],
  });
});

test("a truncated body that would run cleanly is replaced by upstream's on the extracted route", async () => {
  const history = library(
    'int act(int n) {\n  char *p = malloc(«8|9»);\n  p[n] = 1;\n  free(p);\n  return 0;\n}',
    '#error this project does not build',
  );
  const body = 'int act(int n) {\n  char *p = malloc(8);\n  free(p);\n  return 0;\n}';
  const session = await sessionOn(...history, [{ dataset: 'set', instance: '1', body, cwe: ['CWE-362'] }]);
  const files = {
    'poc/driver.c':
      '#include <stdlib.h>\n{{function:act}}\nint main(int argc, char **argv) { return act(atoi(argv[1])); }\n',
  };
  await session.attempt(
    plan({
      functions: ['act'],
      route: 'extracted_function',
      files,
      build: '$CC $CFLAGS poc/driver.c -o t',
      run: './t 8',
      control: './t 1',
    }),
  );
  expect(verdicts(session).act).toMatchObject({
    outcome: 'confirmed',
    rationale: expect.stringContaining('at lib.c:9'),
    notes: [{ type: 'cwe-mismatch' }, { type: 'source-discrepancy' }],
  });
});

test('a function that is reached with its changed branch unexecuted is not corrected', async () => {
  const session = await sessionOn(
    ...library(
      'int act(int n) {\n  if (n > 5) {\n    n = n«| /* kept */» * 2;\n  }\n  return n;\n}',
      'int act(int n);',
    ),
  );
  const argue = (attempt: number) =>
    session.argue({
      function: 'act',
      attempt,
      text: 'Only a comment changed.',
      citations: [{ side: 'vulnerable', line: 8, quote: 'if (n > 5) {' }],
    });
  for (const n of [1, 9])
    await session.attempt(plan({ functions: ['act'], files: driver('act(n);'), run: `./t ${n}` }));
  argue(1);
  expect(missing(session, 'act')).toContain('line 9 of the vulnerable revision did not run');
  argue(2);
  expect(verdicts(session).act.checks.filter(({ passed }) => !passed)).toEqual([]);
});

test("a fault whose frames are another function's, or the driver's, is not confirmed", async () => {
  const session = await sessionOn(
    ...library(
      `int power(int n) { return n«| + 0»; }\nint show(int n) { n = power(n); ${WRITE} return 0; }`,
      'int show(int n);',
    ),
  );
  await session.attempt(
    plan({ functions: ['power'], files: driver(`show(0); ${WRITE}`), run: './t 8', control: './t 1' }),
  );
  expect(outcomes(session)).toEqual({ power: 'undecided' });
  await session.attempt(
    plan({ functions: ['power'], files: driver('show(n);'), run: './t 8', control: './t 1' }),
  );
  expect(session.record.attempts[1]?.runs[0]?.findings[0]?.frames[0]?.symbol).toBe('show');
  expect(outcomes(session)).toEqual({ power: 'undecided' });
});

test('a one-sided run supports no claim', async () => {
  const session = await sessionOn(
    ...library(`int act(int n) { «|this does not compile; »${WRITE} return 0; }`, 'int act(int n);'),
  );
  await session.attempt(
    plan({ functions: ['act'], files: driver('act(n);'), run: './t 8', control: './t 1' }),
  );
  expect(outcomes(session)).toEqual({ act: 'undecided' });
  expect(missing(session, 'act')).toContain('one-sided');
});

test('an inverted differential corrects only with a rationale', async () => {
  const session = await sessionOn(
    ...library(
      'int act(int n) {\n  char *p = malloc(8);\n«|  puts("act");\n»  p[0] = 1;\n  free(p);\n«|  if (n) printf("%d", p[0]);\n»  return 0;\n}',
      'int act(int n);',
    ),
  );
  await session.attempt(plan({ functions: ['act'], files: driver('act(n);'), run: './t 1' }));
  expect(verdicts(session).act).toMatchObject({
    outcome: 'undecided',
    notes: [{ type: 'inverted-differential' }],
  });
  session.argue({
    function: 'act',
    attempt: 1,
    text: 'The labelled version does not read after the free.',
    citations: [{ side: 'vulnerable', line: 10, quote: 'free(p);' }],
  });
  expect(missing(session, 'act')).toBe('');
});

test('an injected failure confirms when it fired on both sides and the fix addresses it', async () => {
  const history = library(
    'int act(void *(*allocate)(size_t)) {\n  char *p = allocate(8);\n«|  if (!p) return -1;\n»  *p = 1;\n  return 0;\n}',
    'int act(void *(*allocate)(size_t));',
  );
  const session = await sessionOn(...history);
  const files = {
    'poc/driver.c': `#include <stdio.h>\nstatic void *refuse(size_t size) { fputs("INJECTED", stderr); return 0; }\n${program('act(n ? refuse : malloc);')}`,
  };
  const inject = (fix_line: number, marker: string) =>
    session.attempt(
      plan({
        functions: ['act'],
        files,
        run: './t 1',
        control: './t 0',
        injection: { condition: 'The allocator fails.', fix_line, marker },
      }),
    );
  await inject(9, 'NEVER PRINTED');
  expect(missing(session, 'act')).toContain("the injector's marker");
  await inject(11, 'INJECTED');
  expect(missing(session, 'act')).toContain('addresses the injected failure');
  await inject(9, 'INJECTED');
  expect(verdicts(session).act).toMatchObject({
    outcome: 'confirmed',
    notes: [{ type: 'injected-failure' }],
  });
});

test.each([
  ['loosened', '«3|7»', /^$/],
  ['tightened', '«7|3»', /keeps attempt 2's attack from line 10/],
])(
  'a %s bound, with an input that tells the two apart and an old guard that holds',
  async (_name, bound, gap) => {
    const session = await sessionOn(
      ...library(
        `int act(int n) {\n  if (n > 7) return -1;\n  if (n % 8 > ${bound}) return 1;\n  char *p = malloc(8); p[n] = 1; free(p);\n  return 0;\n}`,
        'int act(int n);',
      ),
    );
    const attack = {
      functions: ['act'],
      files: driver('for (; n >= 0; n--) printf("%d", act(n));'),
      run: './t 9',
      control: './t 1',
      old_guards: [{ function: 'act', line: 8, condition: 'n > 7' }],
    };
    const argue = (attempt: number) =>
      session.argue({
        function: 'act',
        attempt,
        text: 'The first guard already holds.',
        citations: [{ side: 'vulnerable', line: 8, quote: 'if (n > 7) return -1;' }],
      });
    await session.attempt(plan(attack));
    argue(1);
    expect(missing(session, 'act')).toContain('probed the changed bound');
    await session.attempt(
      plan({ ...attack, probes: [{ function: 'act', value: 'Every index from 4 to 7.' }] }),
    );
    argue(2);
    expect(missing(session, 'act')).toMatch(gap);
  },
);
