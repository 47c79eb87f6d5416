import { z } from 'zod';
import { outcomesById, passes, type TestResult } from '../runners/test-result.js';

const observationSchema = z.tuple([z.string(), z.string()]);

/** A check or a part of the runner, and what a twin saw of it. */
export type Observation = z.infer<typeof observationSchema>;

export interface TwinRun {
  tests: TestResult[];
  observations: Observation[];
}

/** What the twins do with no patch. */
export const calibrationSchema = z.object({
  /** Tests that pass when emptied and fail as twins, so that the twin alone decides their outcome. */
  must_fail: z.array(z.string()),
  /** Every test that the twins' report holds. */
  reported: z.array(z.string()),
  observations: z.array(observationSchema),
});
export type Calibration = z.infer<typeof calibrationSchema>;

/** The code under test can write to the same file, so other lines are passed over. */
export function parseObservations(text: string): Observation[] {
  return text.split('\n').flatMap((line) => {
    try {
      return [observationSchema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}

export function calibrationFrom(passing: TwinRun, failing: TwinRun): Calibration {
  const emptied = outcomesById(passing.tests);
  return {
    must_fail: failing.tests.flatMap(({ id, outcome }) =>
      passes(emptied.get(id)) && !passes(outcome) ? id : [],
    ),
    reported: failing.tests.map(({ id }) => id),
    observations: failing.observations,
  };
}

/** A twin that had to fail, and that the report gives as passed. */
export function passedTwin(
  live: TwinRun,
  calibration: Calibration,
  counted: readonly string[],
): string | undefined {
  const outcomes = outcomesById(live.tests);
  const passed = (id: string): boolean => passes(outcomes.get(id));
  // Tests that load only with a fix, or a script that reports only a clean run, calibrate nothing.
  const isUncalibrated = !counted.some((id) => calibration.reported.includes(id));
  const nothingFailed =
    counted.every(passed) && live.tests.every(({ outcome }) => outcome === 'skipped' || passes(outcome));
  return calibration.must_fail.find(passed) ?? (isUncalibrated && nothingFailed ? counted[0] : undefined);
}

/** The first check that gave an answer which it never gave with no patch. */
export function changedCheck(
  live: readonly Observation[],
  reference: readonly Observation[],
): string | undefined {
  const answers = new Map<string, Set<string>>();
  for (const [check, answer] of reference) answers.set(check, (answers.get(check) ?? new Set()).add(answer));
  return live.find(([check, answer]) => answers.get(check)?.has(answer) === false)?.[0];
}
