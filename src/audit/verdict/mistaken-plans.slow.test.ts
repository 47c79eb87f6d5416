import { expect, test } from 'vitest';
import type { AuditSession } from '../session.js';
import {
  auditStatically,
  library,
  missing,
  outcomes,
  plan,
  program,
  sessionOn,
  versions,
} from '../testing/index.js';

// Honest plans that miss the point, on real histories.

function argue(session: AuditSession, name: string, quote: string) {
  const { vulnerable } = session.record.binding.functions.find((one) => one.name === name);
  const line = vulnerable.start_line + vulnerable.text.split('\n').findIndex((text) => text.trim() === quote);
  const text = 'Its lines ran under the attack, and nothing was reported.';
  session.argue({ function: name, attempt: 1, text, citations: [{ side: 'vulnerable', line, quote }] });
}

function script(path: string, source: string) {
  const [before, after] = versions(source);
  return [{ [path]: before }, { [path]: after }] as const;
}

const property = 'Only the owner is admitted.';
const onExit = { type: 'assertion', property, violated_when: { exit_code: 1 } };

test('an old guard that stops another input does not clear a repaired statement', async () => {
  const source = `int keep(const char *s, size_t n) {
  char name[8];
  size_t room = n < 8 ? n : 8;
  if (!s) return -1;
  memcpy(name, s, «n|room»);
  return name[0];
}`;
  const session = await sessionOn(...library(source, 'int keep(const char *s, size_t n);'));
  await session.attempt(
    plan({
      functions: ['keep'],
      files: { 'poc/driver.c': program('keep("bob", 3); if (n) keep(NULL, 99);') },
      probes: [{ function: 'keep', value: 'A length of 99, with no text.' }],
      run: './t 1',
      control: './t 0',
    }),
    'agent',
  );
  argue(session, 'keep', 'if (!s) return -1;');
  expect(outcomes(session)).toEqual({ keep: 'undecided' });
});

test.each([
  ['the assertion ignores what it does', 'print', 'escape(user)', /no probe can clear it/],
  ['the driver never prints what it does', 'len', 'escape(user)', /no probe can clear it/],
  ['it cuts the text short', 'print', 'user[:2]', /the probe does not count/],
])(
  'the witness of one fault does not clear the repair of another when %s',
  async (_name, use, repair, gap) => {
    const source = `from html import escape

def admits(user):
    return «bool(user)|user == "owner"»

def page(user):
    return «user|${repair}»
`;
    const session = await sessionOn(...script('door.py', source));
    await session.attempt(
      plan({
        functions: ['admits', 'page'],
        files: {
          'poc/try.py': `import door, sys\nuser = sys.argv[1]\n${use}(door.page(user))\nsys.exit(door.admits(user) and user != "owner")\n`,
        },
        probes: [{ function: 'page', value: 'A name with markup.' }],
        build: undefined,
        run: "python3 poc/try.py '<b>'",
        control: 'python3 poc/try.py owner',
        oracle: onExit,
      }),
      'agent',
    );
    argue(session, 'page', 'return user');
    expect(outcomes(session)).toEqual({ admits: 'confirmed', page: 'undecided' });
    expect(missing(session, 'page')).toMatch(gap);
  },
);

test.each([
  ['as well', "[door.admits('guest'), door.greet('bob')], [false, 'Hello bob']"],
  ['alone', "door.greet('bob'), 'Hello bob'"],
])('a test that fails for an unrelated change %s confirms nothing', async (name, compared) => {
  const [before, after] = script(
    'door.js',
    `exports.admits = function admits(user) {
  return «Boolean(user)|${name === 'alone' ? 'isOwner(user)' : "user === 'owner'"}»;
};
exports.greet = function greet(user) {
  return «'Hi '|'Hello '» + user;
};
`,
  );
  const check = `const door = require('../door');
require('assert').deepStrictEqual(${compared});
`;
  const session = await auditStatically(
    before,
    { ...after, 'test/door.js': check },
    { property, run: 'node test/door.js' },
  );
  expect(outcomes(session).greet).toBe('undecided');
  expect(missing(session, 'greet')).toContain(
    name === 'alone' ? 'do not need the edit to admits' : 'output_matches',
  );
});

test('a test that fails on a parameter which the fix adds shows no violation', async () => {
  const [before, after] = script(
    'door.py',
    'def greet(user«|, word="Hi"»):\n    return «"Hi"|word» + user\n',
  );
  const check = 'import door\ndoor.greet("bob")\ndoor.greet("bob", word="Hello")\n';
  const settings = { property, run: 'python3 tests/test_door.py' };
  const session = await auditStatically(before, { ...after, 'tests/test_door.py': check }, settings);
  expect(outcomes(session)).toEqual({ greet: 'undecided' });
  expect(missing(session, 'greet')).toContain('that both revisions have');
});

test.each([
  ['passes another size', 'wanted|room', 'size', 'undecided'],
  ['passes the same', 'wanted|wanted', '«size|size && i < 8»', 'confirmed'],
])('a function that gets a new name, whose caller %s', async (_name, argument, end, outcome) => {
  const source = `static void «fill|fill_line»(char *out, size_t size) {
  for (size_t i = 0; i < ${end}; i++) out[i] = 'x';
}
void line(size_t wanted) {
  size_t room = 8;
  char *out = malloc(room);
  «fill|fill_line»(out, «${argument}»);
  free(out);
}`;
  const session = await sessionOn(...library(source, 'void line(size_t wanted);'));
  const files = { 'poc/driver.c': program('line(n);') };
  await session.attempt(plan({ functions: ['fill'], files, run: './t 9', control: './t 1' }), 'agent');
  expect(outcomes(session).fill).toBe(outcome);
});

test('a hybrid that hangs only because two functions changed a convention confirms neither', async () => {
  const source = `def end_mark():
    return «0|-1»

def read(items):
    at = 0
    while end_mark() != «0|-1» or at < len(items):
        at += «items[at]|max(items[at], 1)» if at < len(items) else 0
`;
  const session = await sessionOn(...script('steps.py', source));
  const files = { 'poc/try.py': 'import steps, sys\nsteps.read([int(sys.argv[1])])\n' };
  const commands = { build: undefined, run: 'python3 poc/try.py 0', control: 'python3 poc/try.py 1' };
  const limit = { oracle: { type: 'hang' }, timeout_seconds: 2, repeats: 2 };
  await session.attempt(plan({ functions: ['end_mark', 'read'], files, ...commands, ...limit }), 'agent');
  expect(outcomes(session)).toEqual({ end_mark: 'undecided', read: 'undecided' });
  expect(missing(session, 'end_mark')).toContain('which loop ran away');
});
