import { join } from 'node:path';
import { languageOf, withoutCComments } from '../../code/index.js';
import { measuringOf } from '../../ecosystems/index.js';
import { revisionFiles } from '../lab/revision-files.js';
import { type Binding, type BoundFunction, lineOf } from '../model/binding.js';
import type { Plan } from '../model/plan.js';
import type { AuditSession } from '../session.js';
import { inTestFolder } from '../source/file-roles.js';
import { REPAIR_WORDS } from '../verdict/fault-kinds.js';
import { unknownToMsan } from '../verdict/witness.js';
import { inputsOf, type Project } from './detect-recipes.js';
import {
  oracleFor,
  type StaticOracle,
  type StaticSettings,
  TIME_LIMIT,
  withTimeLimit,
} from './static-plans.js';
import { allDecided, hasWitness } from './static-progress.js';
import { replayTests } from './static-replay.js';
import { canSearch, searchForWitness } from './static-search.js';

export type { StaticSettings };

/** The oracles that need a build of their own, and the words of a fix that make each worth one. */
const HINTS: [StaticOracle, RegExp][] = [
  ['lsan', REPAIR_WORDS.leak],
  ['msan', REPAIR_WORDS.uninitialised],
  ['tsan', REPAIR_WORDS.race],
];

/** The controller with no model: it replays the fixed revision's tests, and searches where they show nothing. */
export async function runStaticController(session: AuditSession, settings: StaticSettings): Promise<void> {
  await session.within(settings.budgetSeconds, (deadline) => experiment(session, settings, deadline));
  allDecided(session);
}

async function experiment(session: AuditSession, settings: StaticSettings, deadline?: number): Promise<void> {
  const project = await projectOf(session);
  const searches = canSearch(session, settings);
  const testsFirst = !searches || settings.run !== undefined || bringsTests(project.binding);
  const replayed = testsFirst
    ? await replayTests(session, project, settings, { brief: searches })
    : undefined;
  await tryHintedOracles(session, replayed?.reaching, settings);
  if (!searches || hasWitness(session) || allDecided(session)) return;

  const searched = await searchForWitness(session, project, settings, { deadline, triesSuite: !testsFirst });
  await tryHintedOracles(session, searched.reaching, settings);
  if (hasWitness(session) || allDecided(session) || !(replayed?.cutShort ?? searched.suiteIsPromising))
    return;

  const { reaching } = await replayTests(session, project, settings, { brief: false });
  await tryHintedOracles(session, reaching, settings);
}

/** A change log is neither code nor build file, and so has the role of a test. */
function bringsTests(binding: Binding): boolean {
  const isTest = ({ path, role, status }: Binding['files'][number]): boolean =>
    role === 'test' && status !== 'deleted' && (inTestFolder(path) || languageOf(path) !== undefined);
  return binding.files.some(isTest) || inputsOf(binding).length > 0;
}

/** Runs a plan that reaches the changed functions under the oracles that the fix hints at. */
async function tryHintedOracles(
  session: AuditSession,
  plan: Plan | undefined,
  settings: StaticSettings,
): Promise<void> {
  if (plan?.oracle.type !== 'sanitizers' || settings.oracle || allDecided(session)) return;
  // Only inputs that a search made come with files.
  const origin = Object.keys(plan.files).length > 0 ? 'agent' : 'upstream';
  for (const oracle of hintedOracles(session.record.binding.functions)) {
    if (hasWitness(session)) break;
    session.stage(`trying ${oracle}`);
    const attempt = await session.attempt({ ...plan, oracle: oracleFor({ oracle }) }, origin);
    if (oracle === 'msan' && unknownToMsan(attempt).length > 0) {
      const timeout_seconds = settings.timeoutSeconds ?? TIME_LIMIT.whileTimingSeconds;
      const slow = { ...plan, oracle: oracleFor({ oracle: 'valgrind' }), timeout_seconds };
      await session.attempt(await withTimeLimit(session, slow, settings), origin);
    }
  }
}

async function projectOf(session: AuditSession): Promise<Project> {
  const { bench, binding, sources } = await session.lab();
  const { vulnerable, fixed } = revisionFiles(join(bench.pristine, 'src'), { binding, sources });
  return { binding, ...fixed, before: vulnerable.read };
}

function hintedOracles(functions: BoundFunction[]): StaticOracle[] {
  const addedUnder = (oracle: StaticOracle): string =>
    functions
      .filter(({ file }) => measuringOf(file)?.crashes?.sanitizers.some((one) => one === oracle))
      .flatMap((bound) => bound.changed_lines.fixed.map((line) => lineOf(bound.fixed, line)))
      .join('\n');
  return HINTS.filter(([oracle, hint]) => hint.test(withoutCComments(addedUnder(oracle)))).map(
    ([oracle]) => oracle,
  );
}
