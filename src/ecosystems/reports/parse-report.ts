import { ECOSYSTEMS } from '../ecosystems.js';
import { parseJunitReport } from './junit-report.js';
import { parseTapReport } from './tap-report.js';
import { numberTwins, type ReportFormat, type TestReport } from './test-result.js';

/**
 * Each is known by its structure, so a task's script may write any of them. The last that fits counts:
 * Go's events also begin as pytest's JSON does, and XML may quote either.
 */
const FORMATS: ReportFormat[] = [
  { name: 'TAP', signature: /^(TAP version \d+|1\.\.\d+)/m, parse: parseTapReport },
  ...ECOSYSTEMS.flatMap(({ reportFormats }) => reportFormats),
  { name: 'JUnit XML', signature: /^\s*</, parse: parseJunitReport },
];

/** Reads the reports of one run. Throws for a text in no known format. */
export function parseTestReport(...texts: string[]): TestReport {
  const reports = texts.map((text) => {
    const format = FORMATS.findLast(({ signature }) => signature.test(text));
    if (!format) throw new Error(`it is none of ${FORMATS.map(({ name }) => name).join(', ')}`);
    return format.parse(text);
  });
  return {
    tests: numberTwins(reports.flatMap(({ tests }) => tests)),
    loadErrors: reports.flatMap(({ loadErrors }) => loadErrors),
  };
}
