import { z } from 'zod';
import { type TestOutcome, type TestReport, testOutcomeSchema } from '../reports/test-result.js';

const stageSchema = z
  .object({ longrepr: z.string().optional(), crash: z.unknown().optional(), stdout: z.string().optional() })
  .optional();

const testSchema = z.object({
  nodeid: z.string(),
  outcome: z.string(),
  setup: stageSchema,
  call: stageSchema,
  teardown: stageSchema,
});

const reportSchema = z.object({
  tests: z.array(testSchema).default([]),
  collectors: z
    .array(z.object({ nodeid: z.string(), outcome: z.string(), longrepr: z.string().optional() }))
    .default([]),
});

/** What pytest-json-report writes. */
export function parsePytestReport(text: string): TestReport {
  const { tests, collectors } = reportSchema.parse(JSON.parse(text));
  return {
    tests: tests.map((test) => ({
      id: test.nodeid,
      outcome: outcomeOf(test),
      message: test.call?.longrepr ?? test.setup?.longrepr ?? test.teardown?.longrepr,
    })),
    loadErrors: collectors
      .filter(({ outcome }) => outcome === 'failed')
      .map(({ nodeid, longrepr = '' }) => ({ id: nodeid, message: longrepr })),
  };
}

function outcomeOf({ outcome, call }: z.infer<typeof testSchema>): TestOutcome {
  // A strict xfail reports a correct fix as failed. A real failure has a crash, whatever its text says.
  if (outcome === 'failed' && !call?.crash && call?.longrepr?.startsWith('[XPASS(strict)]')) return 'xpassed';
  if (outcome === 'subtests passed') return 'passed';
  return testOutcomeSchema.safeParse(outcome).data ?? 'failed';
}
