import { withoutCComments } from '../../code/index.js';
import { measuringOf } from '../../ecosystems/index.js';
import { type BoundFunction, lineOf } from '../model/binding.js';
import type { Plan } from '../model/plan.js';
import type { AuditSession } from '../session.js';
import { REPAIR_WORDS } from '../verdict/fault-kinds.js';
import { unknownToMsan } from '../verdict/witness.js';
import {
  oracleFor,
  type StaticOracle,
  type StaticSettings,
  TIME_LIMIT,
  withTimeLimit,
} from './static-plans.js';
import { allDecided, hasWitness } from './static-progress.js';

type Hint = (added: string, bound: BoundFunction) => boolean;

const STORE_THROUGH_POINTER = /(?<=^\s*\*)\w+(?=\s*=[^=])/gm;

/** Before the fix, a caller may have read what the function now stores through one of its parameters. */
const setsOutput: Hint = (added, { vulnerable }) => {
  const signature = vulnerable.text.split('{')[0]?.match(/\w+/g) ?? ([] as string[]);
  return added.match(STORE_THROUGH_POINTER)?.some((name) => signature.includes(name)) ?? false;
};

/** The oracles that need a build of their own, and what in the lines that a fix adds makes each worth one. */
const HINTS: [StaticOracle, Hint][] = [
  ['lsan', (added) => REPAIR_WORDS.leak.test(added)],
  ['msan', (added, bound) => REPAIR_WORDS.uninitialised.test(added) || setsOutput(added, bound)],
  ['tsan', (added) => REPAIR_WORDS.race.test(added)],
];

/** Runs a plan that reaches the changed functions under the oracles that the fix hints at. */
export async function tryHintedOracles(
  session: AuditSession,
  plan: Plan | undefined,
  settings: StaticSettings,
): Promise<void> {
  if (plan?.oracle.type !== 'sanitizers' || settings.oracle || allDecided(session)) return;
  // Only inputs that a search made come with files.
  const origin = Object.keys(plan.files).length > 0 ? 'agent' : 'upstream';
  for (const oracle of hintedOracles(session.record.binding.functions)) {
    if (hasWitness(session)) break;
    if (oracle === 'msan' && session.record.attempts.some((attempt) => unknownToMsan(attempt).length > 0)) {
      session.stage('trying valgrind');
      const timeout_seconds = settings.timeoutSeconds ?? TIME_LIMIT.whileTimingSeconds;
      const slow = { ...plan, oracle: oracleFor({ oracle: 'valgrind' }), timeout_seconds };
      await session.attempt(await withTimeLimit(session, slow, settings), origin);
    } else {
      session.stage(`trying ${oracle}`);
      await session.attempt({ ...plan, oracle: oracleFor({ oracle }) }, origin);
    }
  }
}

function hintedOracles(functions: BoundFunction[]): StaticOracle[] {
  const addedTo = (bound: BoundFunction): string =>
    withoutCComments(bound.changed_lines.fixed.map((line) => lineOf(bound.fixed, line)).join('\n'));
  const canUse = ({ file }: BoundFunction, oracle: StaticOracle): boolean =>
    measuringOf(file)?.crashes?.sanitizers.some((one) => one === oracle) ?? false;
  return HINTS.filter(([oracle, hint]) =>
    functions.some((bound) => canUse(bound, oracle) && hint(addedTo(bound), bound)),
  ).map(([oracle]) => oracle);
}
