import { join } from 'node:path';
import { languageOf } from '../../code/index.js';
import { revisionFiles } from '../lab/revision-files.js';
import type { Binding } from '../model/binding.js';
import type { AuditSession } from '../session.js';
import { inTestFolder } from '../source/file-roles.js';
import { inputsOf, type Project } from './detect-recipes.js';
import { tryHintedOracles } from './static-hints.js';
import type { StaticSettings } from './static-plans.js';
import { allDecided, hasWitness } from './static-progress.js';
import { replayTests } from './static-replay.js';
import { canSearch, searchForWitness } from './static-search.js';

export type { StaticSettings };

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

async function projectOf(session: AuditSession): Promise<Project> {
  const { bench, binding, sources } = await session.lab();
  const { vulnerable, fixed } = revisionFiles(join(bench.pristine, 'src'), { binding, sources });
  return { binding, ...fixed, before: vulnerable.read };
}
