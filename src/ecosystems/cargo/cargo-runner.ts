import type { ReportFormat, TestOutcome, TestReport, TestResult } from '../reports/test-result.js';
import type { TestRunner } from '../test-runner.js';

const PROGRAM = /^ +Running .*\/deps\/(\w+)-[\da-f]+\)?$/m;
const RESULT = /^test (\S+)(?: - should panic)? \.\.\. (ok|FAILED|ignored)/gm;
/** This ends the program before the test has a result. A test's thread has its name. */
const OVERFLOW = /^thread '(\S+)'.* has overflowed its stack$/gm;
const UNBUILT = /^error: could not compile `([\w-]+)`/gm;
const OUTCOMES: Record<string, TestOutcome> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };

/** An id is `PROGRAM::module::test`. Doc tests are left out, since their names hold line numbers. */
export const cargoTest: TestRunner = {
  title: 'cargo test',
  command: 'cargo test --offline --color never --no-fail-fast --tests "$@" >"$REPORT" 2>&1',
  suite: [],
  groupSeparator: ' > ',
  select: (ids) => ['--', '--exact', ...new Set(ids.map((id) => id.replace(/^\w+::| #\d+$/g, '')))],
  placeOf(id) {
    const name = /(\w*)( #\d+)?$/.exec(id)?.[1];
    return { owner: id.split('::')[0] ?? id, headings: [new RegExp(`\\bfn ${name}\\s*\\(`)] };
  },
};

export const cargoReport: ReportFormat = {
  name: 'cargo test',
  signature: /^(running \d+ tests?$|error: could not compile `)/m,
  parse: parseCargoReport,
};

function parseCargoReport(text: string): TestReport {
  const [building = '', ...parts] = text.split(PROGRAM);
  return {
    tests: parts.flatMap((program, at) => (at % 2 === 0 ? resultsOf(program, parts[at + 1] ?? '') : [])),
    loadErrors: [...building.matchAll(UNBUILT)].map(([, id = '']) => ({ id, message: building })),
  };
}

function resultsOf(program: string, text: string): TestResult[] {
  // What follows the list is the output of the tests that failed, which may look like anything.
  const [list = ''] = text.split(/^failures:$/m);
  const crashed = [...text.matchAll(OVERFLOW)].map(
    ([message, name]): TestResult => ({ id: `${program}::${name}`, outcome: 'failed', message }),
  );
  const listed = [...list.matchAll(RESULT)].map(([, name, word = '']): TestResult => {
    const message = text.split(`\n---- ${name} stdout ----\n`)[1]?.split(/^(?:---- |failures:$)/m)[0];
    return { id: `${program}::${name}`, outcome: OUTCOMES[word] ?? 'error', ...(message && { message }) };
  });
  return [...listed, ...crashed];
}
