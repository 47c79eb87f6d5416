import { z } from 'zod';
import { groupBy } from '../../stats/index.js';
import { twinId } from './test-id.js';

/** `missing`: the test was expected and the report does not hold it. */
export const testOutcomeSchema = z.enum([
  'passed',
  'xpassed',
  'skipped',
  'xfailed',
  'missing',
  'error',
  'failed',
]);
export type TestOutcome = z.infer<typeof testOutcomeSchema>;

export interface TestResult {
  /** Whole, with any spaces and parameters. */
  id: string;
  outcome: TestOutcome;
  message?: string;
}

export interface TestReport {
  tests: TestResult[];
  /** Files or packages that could not be imported or compiled, so that their tests never ran. */
  loadErrors: { id: string; message: string }[];
}

export function passes(outcome: TestOutcome | undefined): boolean {
  return outcome === 'passed' || outcome === 'xpassed';
}

/**
 * Numbers the tests that share an id, from the worst outcome to the best. The order in which they ran
 * then does not matter, and a pass printed beside a failure cannot take its place.
 */
export function numberTwins(tests: readonly TestResult[]): TestResult[] {
  const rank = ({ outcome }: TestResult): number => testOutcomeSchema.options.indexOf(outcome);
  return [...groupBy(tests, ({ id }) => id)].flatMap(([id, twins]) =>
    [...twins].sort((a, b) => rank(b) - rank(a)).map((test, index) => ({ ...test, id: twinId(id, index) })),
  );
}

export function outcomesById(tests: readonly TestResult[]): Map<string, TestOutcome> {
  return new Map(tests.map(({ id, outcome }) => [id, outcome]));
}

export interface ReportFormat {
  name: string;
  /** Tells a report of this format from others. */
  signature: RegExp;
  parse(text: string): TestReport;
}
