import { isWholeScript } from './test-id.js';
import type { Outcome, TestReport, TestResult } from './test-result.js';

const TEST_POINT =
  /^( *)(not )?ok\b *\d* *(?:- )?((?:\\.|[^\\#]|#(?! *(?:skip|todo)))*)(?:# *(skip|todo))?/is;

/** tap ends a subtest's line with it. */
const DURATION = /# time=[\d.]+m?s\s*$/;

/** TAP 13 and 14. The id of a subtest is `parent > child`. */
export function parseTapReport(text: string): TestReport {
  const points: { indent: number; test: TestResult }[] = [];
  let diagnosticsEnd: string | undefined;
  let printed = '';
  for (const line of text.split(/\r?\n/)) {
    const last = points.at(-1);
    if (diagnosticsEnd !== undefined) {
      if (line === diagnosticsEnd) diagnosticsEnd = undefined;
      else if (last?.test.outcome === 'failed')
        last.test.message = `${last.test.message ?? ''}${line.trim()}\n`;
      continue;
    }
    if (/^ +---$/.test(line)) diagnosticsEnd = line.replace('---', '...');
    if (line.startsWith('Bail out!')) break;
    if (/^# (?!Subtest:)/.test(line)) printed += `${line.slice(2)}\n`;
    const [, spaces, not, name = '', directive] = line.match(TEST_POINT) ?? [];
    if (spaces === undefined) continue;
    const id =
      name
        .replace(DURATION, '')
        .trim()
        .replace(/\\([\\#])/g, '$1') || `test ${points.length + 1}`;
    // Subtests stand before their parent, further in.
    for (let index = points.length - 1; index >= 0; index--) {
      const child = points[index];
      if (!child || child.indent <= spaces.length) break;
      child.test.id = `${id} > ${child.test.id}`;
    }
    const test: TestResult = { id, outcome: outcomeOf(!not, directive?.toLowerCase()) };
    // Why a script died is only in what it printed, which Node gives as comments.
    if (test.outcome === 'failed' && isWholeScript(id)) test.message = printed;
    printed = '';
    points.push({ indent: spaces.length, test });
  }
  return { tests: points.map(({ test }) => test), loadErrors: [] };
}

function outcomeOf(ok: boolean, directive: string | undefined): Outcome {
  if (directive === 'todo') return ok ? 'xpassed' : 'xfailed';
  if (!ok) return 'failed';
  return directive === 'skip' ? 'skipped' : 'passed';
}
