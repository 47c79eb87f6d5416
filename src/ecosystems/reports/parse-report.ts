import { parseGoReport } from '../go/go-report.js';
import { parsePytestReport } from '../python/pytest-report.js';
import { parseJunitReport } from './junit-report.js';
import { parseTapReport } from './tap-report.js';
import { numberTwins, type TestReport } from './test-result.js';

/** Tried in order. Each is known by its structure, so a task's script may write any of them. */
const FORMATS: [signature: RegExp, parse: (text: string) => TestReport][] = [
  [/^\s*</, parseJunitReport],
  [/^\{("Time":"[^"]*",|"ImportPath":"[^"]*",)?"Action":/m, parseGoReport],
  [/^\s*\{/, parsePytestReport],
  [/^(TAP version \d+|1\.\.\d+)/m, parseTapReport],
];

/** Reads pytest-json-report, JUnit XML, TAP or `go test -json`. Throws for anything else. */
export function parseTestReport(...texts: string[]): TestReport {
  const reports = texts.map((text) => {
    const parse = FORMATS.find(([signature]) => signature.test(text))?.[1];
    if (!parse) throw new Error('it is not pytest-json-report, JUnit XML, TAP or go test -json');
    return parse(text);
  });
  return {
    tests: numberTwins(reports.flatMap(({ tests }) => tests)),
    loadErrors: reports.flatMap(({ loadErrors }) => loadErrors),
  };
}
