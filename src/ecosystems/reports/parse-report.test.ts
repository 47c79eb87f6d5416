import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTestReport } from './parse-report.js';

const outcomes = (text: string) =>
  Object.fromEntries(parseTestReport(text).tests.map(({ id, outcome }) => [id, outcome]));
const goEvents = (...events: [string, string][]) =>
  events.map(([Action, Test]) => JSON.stringify({ Action, Package: 'p', Test })).join('\n');

const SAMPLES: [format: string, text: string, expected: Record<string, string>][] = [
  [
    'pytest-json-report',
    JSON.stringify({
      tests: [
        { nodeid: 't[a b]', outcome: 'passed' },
        { nodeid: 't[a c]', outcome: 'xfailed' },
        { nodeid: 'strict', outcome: 'failed', call: { longrepr: '[XPASS(strict)] ' } },
        { nodeid: 'posing', outcome: 'failed', call: { longrepr: '[XPASS(strict)] ', crash: {} } },
        { nodeid: 'odd', outcome: 'rerun' },
      ],
    }),
    { 't[a b]': 'passed', 't[a c]': 'xfailed', strict: 'xpassed', posing: 'failed', odd: 'failed' },
  ],
  [
    'TAP',
    `TAP version 14
# ok 9 - a comment
    ok 1 - inner
    not ok 2 - other
      ---
      message: |
        ok 3 - quoted
      ...
not ok 1 - outer
ok 2 - a \\# b
ok 3 - later # SKIP why
not ok 4 - known # TODO
ok 5 - twice
not ok 6 - twice
Bail out!
ok 7 - after
`,
    {
      'outer > inner': 'passed',
      'outer > other': 'failed',
      outer: 'failed',
      'a # b': 'passed',
      later: 'skipped',
      known: 'xfailed',
      twice: 'failed',
      'twice #2': 'passed',
    },
  ],
  [
    'JUnit XML',
    `<?xml version="1.0"?><testsuites><testsuite name="s">
<testcase classname="a.B" name="x &amp; 1"/><testcase classname="a.B" name="007"><failure>no</failure></testcase>
<testsuite name="in"><testcase classname="test" name="y"><skipped/></testcase></testsuite>
<testcase name="z"><error/><system-out><![CDATA[<testcase name="printed"/>]]></system-out></testcase>
</testsuite></testsuites>`,
    { 'a.B::x & 1': 'passed', 'a.B::007': 'failed', 's::in::y': 'skipped', 's::z': 'error' },
  ],
  [
    'go test -json',
    `# a line of the go command\n${goEvents(['run', 'A'], ['pass', 'A'], ['run', 'B'], ['skip', 'B'], ['pass', 'NeverRan'], ['run', 'Dies'])}`,
    { 'p::A': 'passed', 'p::B': 'skipped', 'p::Dies': 'failed' },
  ],
];

test.each(SAMPLES)('%s', (_format, text, expected) => {
  expect(outcomes(text)).toEqual(expected);
});

test("the time that tap gives a subtest is no part of the test's id", () => {
  expect(outcomes('TAP version 13\n    ok 1 - inner\nok 1 - outer # time=3.1ms\n')).toEqual({
    outer: 'passed',
    'outer > inner': 'passed',
  });
});

test('text that only looks like a pass, and a report that is cut short, are refused', () => {
  for (const text of ['PASSED test_a\n1 passed', '{"tests": [', '<testsuite><testcase name="a"/>'])
    expect(() => parseTestReport(text)).toThrow();
});

test('any id survives TAP and JUnit whole', () => {
  const id = fc.string({ minLength: 1 }).filter((text) => text === text.trim());
  fc.assert(
    fc.property(id, fc.boolean(), (name, ok) => {
      const expected = [[name, ok ? 'passed' : 'failed']];
      const read = (text: string) => parseTestReport(text).tests.map((result) => [result.id, result.outcome]);
      expect(read(`1..1\n${ok ? '' : 'not '}ok 1 - ${name.replace(/[\\#]/g, '\\$&')}\n`)).toEqual(expected);
      const escaped = name.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
      expect(
        read(`<testsuite><testcase name="${escaped}">${ok ? '' : '<failure/>'}</testcase></testsuite>`),
      ).toEqual(expected);
    }),
  );
});

test('TAP runs that a script joined are all read, with the reasons of their failures', () => {
  const first = 'TAP version 13\nok 1 opens {\n1..1\n';
  const second = 'TAP version 13\nnot ok 1 closes\n  ---\n    actual: {a: [ f is not defined\n  ...\n1..1\n';
  const third = 'not ok 1 - loads\n  ---\n  error: "Cannot find module \'x\'"\n  ...\n';
  expect(parseTestReport(first + second + third).tests).toEqual([
    { id: 'opens {', outcome: 'passed' },
    { id: 'closes', outcome: 'failed', message: expect.stringContaining('f is not defined') },
    { id: 'loads', outcome: 'failed', message: "error: Cannot find module 'x'\n" },
  ]);
});

test('TAP subtests that are indented by two spaces are read', () => {
  expect(outcomes('1..1\n  ok 1 a\n  not ok 2 b\nok 1 p\n')).toEqual({
    'p > a': 'passed',
    'p > b': 'failed',
    p: 'passed',
  });
});
