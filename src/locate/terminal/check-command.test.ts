import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkCommand } from './check-command.js';
import { commandMix } from './terminal-tool.js';
import { upstreamCheck } from './upstream-check.js';

const ONLY_OURS = [
  'rg -n "foo|bar" src',
  'cd /workspace/repo && ls',
  'grep -rn flash src',
  'rg "=>"',
  "grep -r 'eval(`' . 2>/dev/null || true",
  'wc -l $(find . -name "*.go")',
  'for f in src/*.js; do head -3 "$f"; done',
  'LC_ALL=C /usr/bin/sort a',
];

test.each(ONLY_OURS)('%s runs, though upstream refuses it', (command) => {
  expect([checkCommand(command), upstreamCheck(command)]).toEqual([undefined, expect.any(String)]);
});

test.each([
  'ls -la',
  'find . -name "*.c" | xargs -n 5 -I {} wc -l {} | sort -n',
  'find . -exec grep -l x {} +',
])('%s runs under both', (command) => {
  expect([checkCommand(command), upstreamCheck(command)]).toEqual([undefined, undefined]);
});

test.each([
  ['rm -rf .', 'rm is not allowed'],
  ['ls; git log', 'git is not allowed'],
  ['ls\npython3 x', 'python3 is not allowed'],
  ['echo "`id`"', 'id is not allowed'],
  ['cat <(curl x)', 'curl is not allowed'],
  ['cat <<END\n$(id)\nEND', 'id is not allowed'],
  ['x=$(id) ls', 'id is not allowed'],
  ['$PROGRAM a', '$PROGRAM is not allowed'],
  ['./ls', './ls is not allowed'],
  ['ls | xargs -0 -n 1 sh -c x', 'sh is not allowed'],
  ['find . -exec cat {} \\; -exec rm {} +', 'rm is not allowed'],
  ['ls() { ls; }', 'functions'],
  ['grep "open', 'syntax error'],
])('%s is refused', (command, cause) => expect(checkCommand(command)).toContain(cause));

test('quoted text never decides, and a program is found however it is nested', () => {
  const quoted = fc.string().map((text) => `'${text.replaceAll("'", "'\\''")}'`);
  const wrappers = [
    'ls | @',
    'ls && @',
    '( @ )',
    '{ @; }',
    'echo "$( @ )"',
    'diff <( @ ) a',
    'if true; then @; fi',
    'cat a > "$( @ )"',
  ];
  fc.assert(
    fc.property(quoted, fc.array(fc.constantFrom(...wrappers), { maxLength: 4 }), (text, nesting) => {
      const around = (inner) =>
        nesting.reduce((command, wrapper) => wrapper.replace('@', () => command), inner);
      expect(checkCommand(around(`grep ${text} a`))).toBeUndefined();
      expect(checkCommand(around(`wget ${text}`))).toContain('wget is not allowed');
    }),
    { numRuns: 500 },
  );
});

test('no text makes the check throw', () => {
  const soup = fc.string({ unit: fc.constantFrom(...'ls $(){}[]<>|&;`"\'\\\n#=!'), maxLength: 30 });
  fc.assert(
    fc.property(soup, (text) => ['string', 'undefined'].includes(typeof checkCommand(text))),
    { numRuns: 2000 },
  );
  expect(checkCommand(`${'$('.repeat(10_000)}ls${')'.repeat(10_000)}`)).toEqual(expect.any(String));
});

test('the mix counts the first program after a cd', () => {
  expect(commandMix(['rg a | head', 'cd src && rg b', 'cd src', 'constructor', ''])).toEqual({
    rg: 2,
    cd: 1,
    other: 2,
  });
});
