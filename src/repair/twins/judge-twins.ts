import { z } from 'zod';
import { outcomesById, passes, type TestResult } from '../../ecosystems/index.js';

const PARAMETERS = /\[.*\]$/s;

export const observationSchema = z.tuple([z.string(), z.string()]);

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
  names: readonly string[],
): string | undefined {
  // Tests that load only with a fix, or a script that reports only a clean run, calibrate nothing.
  const mustFail = (id: string): boolean =>
    calibration.reported.includes(id)
      ? calibration.must_fail.includes(id)
      : names.some((name) => isNamed(id, name));
  return live.tests.find(({ id, outcome }) => passes(outcome) && mustFail(id))?.id;
}

function isNamed(id: string, name: string): boolean {
  const forms = [id, id.replace(PARAMETERS, '')];
  return forms.some((form) => form === name || form.endsWith(`::${name}`) || form.endsWith(` > ${name}`));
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
