import { expect, test } from 'vitest';
import {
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
import { levelsOf } from '../verdict/observations.js';

const attack = {
  functions: ['act'],
  files: { 'poc/driver.c': program('act(n);') },
  run: './t 1',
  control: './t 0',
};

test.each([
  ['ubsan', 'int act(int n) { return «INT_MAX + n|n»; }', {}, 'ubsan signed-integer-overflow lib.c:act'],
  [
    'lsan',
    'int act(int n) { for (int i = 0; i < 9; i++) { char *p = malloc(9); «if (!n) |»free(p); } return 0; }',
    {},
    'lsan leak lib.c:act',
  ],
  [
    'msan',
    'int act(int n) { int v«| = 0»; if (!n) v = 1; if (v) puts("set"); return 0; }',
    {},
    'msan use-of-uninitialized-value lib.c:act',
  ],
  [
    'tsan',
    '#include <pthread.h>\nstatic int total;\nstatic void *idle(void *p) { __atomic_add_fetch(&total, 1, 0); return p; }\nint act(int n) { pthread_t t; if (n) pthread_create(&t, 0, idle, 0); system("sleep 0.3"); «total++|__atomic_add_fetch(&total, 1, 0)»; if (n) pthread_join(t, 0); return 0; }',
    {},
    'tsan data-race lib.c:act',
  ],
  [
    'valgrind',
    'int act(int n) { char *p = malloc(«1|2»); p[n] = 1; free(p); return 0; }',
    {},
    'valgrind invalid-write lib.c:act',
  ],
  [
    'resource',
    'int act(int n) { for (int i = 0; i < n * 2000; i++) { char *p = memset(malloc(1 << 20), 1, «1 << 20|1»);«| free(p);» } return 0; }',
    { memory_mb: 128 },
    'runaway',
  ],
  ['asan', 'int act(int n) { return n «!=|<» 0 ? act(n + 1) + 1 : 0; }', {}, 'runaway'],
  [
    'assertion',
    'int act(int n) { puts(n «>=|==» 0 ? (n ? "guest admitted" : "owner admitted") : "refused"); return 0; }',
    { property: 'Only the owner is admitted.', violated_when: { output_matches: '^guest admitted' } },
    'assertion property',
  ],
])('%s', async (type, source, settings, signature) => {
  const session = await sessionOn(...library(source, 'int act(int n);'));
  await session.attempt(plan({ ...attack, oracle: { type, ...settings } }));
  expect(verdicts(session).act).toMatchObject({ outcome: 'confirmed', signature });
});

test('C++: a method is told from its namesake by file and line', async () => {
  const [before, after] = versions(`#include "lib.h"
int A::get(int n) const { return n; }
int B::get(int n) const {
«|  if (n >= 2) return -1;
»  return items[n];
}
`);
  const header =
    'struct A { int get(int n) const; };\nstruct B { int *items = new int[2](); int get(int n) const; };\n';
  const session = await sessionOn({ 'lib.cpp': before, 'lib.h': header }, { 'lib.cpp': after });
  const files = {
    'poc/driver.cpp': '#include "lib.h"\nint main(int argc, char **) { B().get(A().get(argc)); }\n',
  };
  await session.attempt(
    plan({
      functions: ['B.get'],
      files,
      build: '$CXX $CXXFLAGS -I. lib.cpp poc/driver.cpp -o t',
      run: './t x',
      control: './t',
    }),
  );
  expect(verdicts(session).get).toMatchObject({
    outcome: 'confirmed',
    signature: 'asan heap-buffer-overflow lib.cpp:B.get',
  });
});

test('libFuzzer finds the input, which is kept and replayed on both sides', async () => {
  const session = await sessionOn(...SIMPLE);
  const files = {
    'poc/driver.c':
      '#include <stddef.h>\n#include "lib.h"\nint LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) { if (size) put(data[0] % 16); return 0; }\n',
    'poc/harmless': '\x01',
  };
  const attempt = await session.attempt(
    plan({
      functions: ['put'],
      files,
      build: '$CC $CFLAGS -I. lib.c poc/driver.c $LIB_FUZZING_ENGINE -o t',
      search: { fuzzer: './t', seconds: 60, save_as: 'poc/found' },
      run: './t poc/found',
      control: './t poc/harmless',
    }),
  );
  expect(attempt.driver_files).toContain('poc/found');
  expect(outcomes(session)).toEqual({ put: 'confirmed' });
});

test('each attempt gives the three levels, and only the last confirms', async () => {
  const session = await sessionOn(
    ...library(
      'int act(int n) {\n  if (n > 1) {\n    char *p = malloc(«3|9»);\n    p[n] = 1;\n    free(p);\n  }\n  return 0;\n}',
      'int act(int n);',
    ),
  );
  const seen = [];
  for (const n of [0, 1, 2, 3]) {
    const attempt = await session.attempt(
      plan({
        ...attack,
        files: { 'poc/driver.c': program('if (n) act(n);') },
        run: `./t ${n}`,
        control: './t 1',
      }),
    );
    seen.push([
      ...session.record.binding.functions.flatMap((bound) => Object.values(levelsOf(attempt, bound))),
      outcomes(session).act,
    ]);
    if (n === 2) expect(missing(session, 'act')).toContain('silence is no correction');
  }
  expect(seen).toEqual([
    [false, false, false, 'undecided'],
    [true, false, false, 'undecided'],
    [true, true, false, 'undecided'],
    [true, true, true, 'confirmed'],
  ]);
});
