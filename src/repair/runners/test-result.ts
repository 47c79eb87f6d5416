import { z } from 'zod';

/** `missing`: the test was expected and the report does not hold it. */
export const outcomeSchema = z.enum([
  'passed',
  'xpassed',
  'skipped',
  'xfailed',
  'missing',
  'error',
  'failed',
]);
export type Outcome = z.infer<typeof outcomeSchema>;

export interface TestResult {
  /** Whole, with any spaces and parameters. */
  id: string;
  outcome: Outcome;
  message?: string;
}

export interface TestReport {
  tests: TestResult[];
  /** Files or packages that could not be imported or compiled, so that their tests never ran. */
  loadErrors: { id: string; message: string }[];
}

export function passes(outcome: Outcome | undefined): boolean {
  return outcome === 'passed' || outcome === 'xpassed';
}

/** One result an id. The worst stands, so that a pass printed beside a failure cannot hide it. */
export function worstById(tests: readonly TestResult[]): TestResult[] {
  const rank = ({ outcome }: TestResult): number => outcomeSchema.options.indexOf(outcome);
  const byId = new Map<string, TestResult>();
  for (const test of tests) {
    const earlier = byId.get(test.id);
    if (!earlier || rank(test) > rank(earlier)) byId.set(test.id, test);
  }
  return [...byId.values()];
}

export function outcomesById(tests: readonly TestResult[]): Map<string, Outcome> {
  return new Map(tests.map(({ id, outcome }) => [id, outcome]));
}
