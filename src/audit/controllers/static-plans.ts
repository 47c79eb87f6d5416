import { type Oracle, type Plan, planSchema } from '../model/plan.js';
import type { GivenInput } from '../search/given-inputs.js';
import type { AuditSession } from '../session.js';
import type { Recipe } from '../source/requests.js';

export type StaticOracle = Exclude<Oracle['type'], 'assertion' | 'resource'>;

export interface StaticSettings extends Recipe {
  /** Left out: `sanitizers`, and then whichever others the fix hints at. */
  oracle?: StaticOracle;
  /** The security property that the tests check. With it, a failing test is a violation. */
  property?: string;
  /** Growth past this is a violation. */
  memoryMb?: number;
  /** Left out: ten times what the fixed side takes. */
  timeoutSeconds?: number;
  /** For all of the work on one commit. Left out: no limit, and a short search. */
  budgetSeconds?: number;
  /** Files that may show the fault. */
  inputs?: GivenInput[];
}

export const TIME_LIMIT = { factor: 10, leastSeconds: 5, mostSeconds: 600, whileTimingSeconds: 60 };

export function planFor(session: AuditSession, settings: StaticSettings & { run: string }): Plan {
  const { setup, build, run, control } = settings;
  return planSchema.parse({
    functions: [...new Set(session.measurable.map(({ function_id }) => function_id))],
    root_cause: 'The commit repairs a fault in at least one of the functions that it changes.',
    precondition: "Whatever the fixed revision's tests and inputs set up.",
    entry_point: run,
    route: 'full_project',
    oracle: oracleFor(settings),
    contract: "The driver is the project's own, and the fixed revision has to get through it.",
    input: 'the tests and inputs of the fixed revision, unchanged.',
    scope: 'one replay of these tests and inputs, with no search beyond them.',
    setup,
    build,
    run,
    control,
    timeout_seconds: settings.timeoutSeconds ?? TIME_LIMIT.whileTimingSeconds,
  });
}

export function oracleFor({ oracle = 'sanitizers', property, memoryMb }: StaticSettings): Oracle {
  if (property !== undefined) {
    const rationale =
      'The user states that the tests check this property, so a test that fails shows its violation.';
    return { type: 'assertion', rationale, property, violated_when: { exit_code: 'nonzero' } };
  }
  if (memoryMb !== undefined)
    return { type: 'resource', rationale: 'Unbounded growth meets the memory limit.', memory_mb: memoryMb };
  return {
    type: oracle,
    rationale: "It is relevant exactly when it shows the commit's own fault, which check 3 requires.",
  };
}

/** The plan with a limit of many times what its fixed side takes. Undefined if that side does not end in time. */
export async function timed(
  session: AuditSession,
  plan: Plan,
  settings: StaticSettings,
): Promise<Plan | undefined> {
  if (settings.timeoutSeconds !== undefined) return plan;
  const run = await session.runFixedSide(plan, { command: plan.run, traced: false });
  if (run?.limit === 'time') return undefined;
  const { factor, leastSeconds, mostSeconds } = TIME_LIMIT;
  const seconds = run && !run.limit ? Math.ceil((run.duration_ms * factor) / 1000) : 0;
  return { ...plan, timeout_seconds: Math.min(mostSeconds, Math.max(leastSeconds, seconds)) };
}

/** A run that never ends on the fixed side gets the shortest limit, since a fault may still show early in it. */
export async function withTimeLimit(
  session: AuditSession,
  plan: Plan,
  settings: StaticSettings,
): Promise<Plan> {
  return (await timed(session, plan, settings)) ?? { ...plan, timeout_seconds: TIME_LIMIT.leastSeconds };
}
