import { expect, test } from 'vitest';
import {
  auditStatically,
  BUILD,
  library,
  missing,
  OVERFLOW,
  outcomes,
  SIMPLE,
  verdicts,
  versions,
} from '../testing/index.js';

const bare = { build: BUILD, run: './t', timeoutSeconds: 30 };

test('the faulty function is confirmed, its logging caller corrected, and an unexercised guard undecided', async () => {
  // No rule names lib.c, so only the harness can see that a hybrid has to be compiled again.
  const Makefile =
    'CC = gcc\nCFLAGS = -O2 -s -Werror -Wall\nt:\n\t$(CC) $(CFLAGS) -I. lib.c tests/test.c -o t\ntest: t\n\t./t\n';
  const session = await auditStatically(
    { ...OVERFLOW[0], Makefile: 'lib.o:\n', twin: 'same', 'other/twin': 'same' },
    { ...OVERFLOW[1], Makefile },
  );
  expect(outcomes(session)).toEqual({ store: 'confirmed', scale: 'undecided', put: 'label_correction' });
  expect(missing(session, 'scale')).toContain('rejecting branch of the new guard at line 13');
  expect(verdicts(session).store?.rationale).toContain('heap-buffer-overflow, WRITE of size 1 at lib.c:8');
  expect(verdicts(session).put?.rationale).toContain('logging: fixed line 17');
});

test('a fault that surfaces in a callee is pinned on the function whose fix it follows', async () => {
  const history = library(
    `#define TRACE(...)
static void fill(char *to, int n) {
«|  TRACE("fill %d", n);
»  memset(to, 1, n);
}
static int room(int n) { return n«| + 1»; }
void make(int n) { char *p = malloc(room(n)); fill(p, n + 1); free(p); }`,
    'void make(int n);',
    'make(8);',
  );
  expect(outcomes(await auditStatically(...history, bare))).toEqual({
    fill: 'label_correction',
    room: 'confirmed',
  });
});

test('a hang is attributed with no stack, and its coverage outlasts the kill', async () => {
  const history = library(
    `int count(int n) {\n  int total = 0;\n  for («unsigned char|int» i = 0; i < n; i++)\n    total ^= 1;\n  return total;\n}`,
    'int count(int n);',
    'count(300);',
  );
  const session = await auditStatically(...history, { ...bare, timeoutSeconds: 2 });
  expect(outcomes(session)).toEqual({ count: 'confirmed' });
  const [killed] = session.record.attempts[0]?.runs ?? [];
  expect(killed?.limit).toBe('time');
  expect(killed?.coverage?.['lib.c:count']?.lines[10]).toBeGreaterThan(300);
});

test('a test that outlasts the time limit on both sides asks for a longer one', async () => {
  const history = library(
    'int put(int n) { «|if (n > 8) return -1; »return n; }',
    'int put(int n);',
    'for (;;) put(1);',
  );
  const session = await auditStatically(...history, { build: BUILD, run: './t', timeoutSeconds: 0.5 });
  expect(outcomes(session)).toEqual({ put: 'undecided' });
  expect(missing(session, 'put')).toMatch(/^a longer time limit .* did not end in 0.5 s either/);
});

test('a test whose expectation merely changed shows no violation, and silence corrects nothing', async () => {
  const history = library(
    'int answer(void) { return «1|2»; }\nint ask(void) { «|puts("ask"); »return answer(); }',
    'int ask(void);',
    'assert(ask() == 2);',
  );
  const session = await auditStatically(...history, bare);
  expect(outcomes(session)).toEqual({ answer: 'undecided', ask: 'undecided' });
  expect(missing(session, 'answer')).toContain('in the driver, at tests/test.c');
});

test.each([
  ['$CC -c -include gone.h lib.c', /vulnerable side exited with 1: .*'gone.h' file not found \(\S+log:\d+\)/],
  ['echo "/* mine */" >> lib.c', /leaves the audited source as it is/],
  ['true', /a run of a program that holds the function; the command exited with 127/],
])('the build `%s` measures nothing', async (build, reason) => {
  const session = await auditStatically(...SIMPLE, { build, run: './t', timeoutSeconds: 30 });
  expect(outcomes(session)).toEqual({ put: 'not_measured' });
  expect(missing(session, 'put')).toMatch(reason);
});

const script = (path: string, text: string, tests: Record<string, string>) => {
  const [before, after] = versions(text);
  return [{ [path]: before }, { [path]: after, ...tests }] as const;
};
const property = 'A name never leads out of the root folder.';

const PYTHON = script(
  'files.py',
  `import logging, os

def resolve(name):
«|    if ".." in name:
        raise ValueError(name)
»    return os.path.normpath("/root/" + name)

def clip(name):
«|    if len(name) > 99: return ""
»    return name

class Store:
    @staticmethod
    def path(name):
«|        logging.debug("path %s", name)
»        return resolve(clip(name))

def unused(n):
    return n«|  # why»
`,
  {
    'tests/test_files.py':
      'import unittest, files\nclass T(unittest.TestCase):\n    def test(self):\n        self.assertRaises(ValueError, files.Store.path, "../x")\n',
  },
);

const JAVASCRIPT = script(
  'files.js',
  `const { join } = require('node:path');
function resolve(name) {
«|  if (name.includes('..')) throw new Error(name);
»  return join('/root', name);
}
const clip = (name) => {
«|  if (name.length > 99) return '';
»  return name;
};
class Store {
  path(name) {
«|    console.log('path', name);
»    return resolve(clip(name));
  }
}
function unused(n) {
  return n;«| // why»
}
module.exports = { Store, unused };
`,
  {
    'test/files.js':
      "require('node:assert').throws(() => new (require('../files.js').Store)().path('../x'));\n",
  },
);

test.each([
  ['Python', PYTHON],
  ['JavaScript', JAVASCRIPT],
])('%s: a failing test is a violation only of a named property', async (_language, history) => {
  const session = await auditStatically(...history, { property, timeoutSeconds: 30 });
  expect(outcomes(session)).toEqual({
    resolve: 'confirmed',
    clip: 'undecided',
    path: 'label_correction',
    unused: 'undecided',
  });
  expect(missing(session, 'clip')).toContain('rejecting branch');
  expect(missing(session, 'unused')).toContain('check 2');
  const fixed = session.record.attempts[0]?.runs.find(({ variant }) => variant === 'fixed');
  expect(
    Object.values(fixed?.coverage ?? {}).map(({ calls, branches }) => [
      calls,
      branches.map((one) => [one.true, one.false]),
    ]),
  ).toEqual([
    [1, [[1, 0]]],
    [1, [[0, 1]]],
    [1, []],
    [0, []],
  ]);
  expect(Object.values(outcomes(await auditStatically(...history, { timeoutSeconds: 30 })))).toEqual(
    Array(4).fill('undecided'),
  );
});
