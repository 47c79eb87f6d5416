import { format } from 'node:util';
import { type EventLog, Parser, type Result } from 'tap-parser';
import { isWholeScript } from './test-id.js';
import type { TestOutcome, TestReport, TestResult } from './test-result.js';

/** A script may join several runs in one report, and the parser reads nothing after the first run's plan. */
const PLAN_OR_VERSION = /^(1\.\.\d+|TAP version \d+).*\n?/gm;
/** The parser takes a title's final brace for the start of a block, so a mark is put after one that starts none. */
const BRACE_OF_TITLE = /^( *)(not )?ok\b.*\{$(?!\n\1 {4})/gm;
const MARK = '\0';

/** TAP 13 and 14. The id of a subtest is `parent > child`. */
export function parseTapReport(text: string): TestReport {
  const lines = withStandardIndents(text.replaceAll('\r\n', '\n'));
  const stream = lines.replace(PLAN_OR_VERSION, '').replace(BRACE_OF_TITLE, `$&${MARK}`);
  return { tests: testsIn(Parser.parse(stream)), loadErrors: [] };
}

/** The parser passes over subtests that are indented by less than four spaces, so their failures would be lost. */
function withStandardIndents(text: string): string {
  const step = [1, 2, 3].find((width) => new RegExp(`^ {${width}}(not )?ok \\d`, 'm').test(text));
  if (!step) return text;
  return text.replace(/^ +(?=(not )?ok\b)/gm, ({ length }) => '    '.repeat(Math.ceil(length / step)));
}

function testsIn(events: EventLog): TestResult[] {
  const tests: TestResult[] = [];
  let subtests: TestResult[] = [];
  let printed = '';
  for (const [type, value] of events) {
    const last = tests.at(-1);
    if (type === 'child') subtests.push(...testsIn(value));
    if (type === 'comment' && !value.startsWith('# Subtest')) printed += value.replace(/^# ?/, '');
    // tape's diagnostics are often not YAML, and then arrive as plain lines.
    if (type === 'extra' && last?.outcome === 'failed') last.message += value;
    if (type !== 'assert') continue;
    const point: Result = value;
    const id = point.name.replace(MARK, '') || `test ${tests.length + subtests.length + 1}`;
    const test: TestResult = { id, outcome: outcomeOf(point) };
    // Why a script died is only in what it printed, which Node gives as comments.
    if (test.outcome === 'failed') test.message = (isWholeScript(id) ? printed : '') + diagnosticsOf(point);
    for (const subtest of subtests) tests.push({ ...subtest, id: `${id} > ${subtest.id}` });
    tests.push(test);
    subtests = [];
    printed = '';
  }
  return [...tests, ...subtests];
}

function outcomeOf({ ok, todo, skip }: Result): TestOutcome {
  if (todo) return ok ? 'xpassed' : 'xfailed';
  if (!ok) return 'failed';
  return skip ? 'skipped' : 'passed';
}

function diagnosticsOf({ diag }: Result): string {
  const fields = Object.entries(diag ?? {});
  return fields.map(([name, value]) => format('%s: %s\n', name, value)).join('');
}
