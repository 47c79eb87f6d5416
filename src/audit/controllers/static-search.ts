import { languageOf } from '../../code/index.js';
import { type BuildRecipe, measuringOfTree } from '../../ecosystems/index.js';
import { type Laboratory, Recorder } from '../lab/recorder.js';
import type { Attempt } from '../model/attempt.js';
import { isChanged, isInert } from '../model/binding.js';
import type { Plan } from '../model/plan.js';
import { parseCall } from '../search/calls.js';
import type { Lead } from '../search/found-plans.js';
import { type Next, searchLeads } from '../search/search-leads.js';
import type { Seed } from '../search/seeds.js';
import { withTargets } from '../search/targets.js';
import type { AuditSession } from '../session.js';
import { unitsOf } from '../source/compose-tree.js';
import { siteOf } from '../verdict/observations.js';
import { inputsOf, type Project } from './detect-recipes.js';
import { planFor, type StaticSettings, TIME_LIMIT, withTimeLimit } from './static-plans.js';
import { allDecided, hasWitness } from './static-progress.js';
import { BRIEF_SECONDS } from './static-replay.js';
import { workingRecipes } from './working-recipes.js';

export interface Searched {
  /** A plan that runs the changed functions through a program or a fuzz target of the project, with no fault. */
  reaching?: Plan;
  /** The suite may show what the search did not. */
  suiteIsPromising: boolean;
}

const DEFAULT_SECONDS = 45;
/** The rest of a budget is for choosing entry points, and for measuring what is found. */
const SHARE_OF_BUDGET = 0.6;
const MAX_HYBRIDS = 3;
const MAX_RECIPES = 2;
/** The oracles whose builds have ASan, which the probe needs. */
const ORACLES: StaticSettings['oracle'][] = [undefined, 'sanitizers', 'asan', 'hang', 'lsan'];

export function canSearch({ measurable, record }: AuditSession, settings: StaticSettings): boolean {
  return (
    // A search runs its targets as processes, which code for a guest cannot be.
    !measuringOfTree(record.binding.ecosystem)?.guest &&
    measurable.some(({ file = '' }) => ['c', 'cpp'].includes(languageOf(file) ?? '')) &&
    settings.property === undefined &&
    settings.memoryMb === undefined &&
    ORACLES.includes(settings.oracle) &&
    (settings.run === undefined || parseCall(settings.run) !== undefined)
  );
}

/** Searches for a witness. `deadline` is a time of `performance.now`. */
export async function searchForWitness(
  session: AuditSession,
  project: Project,
  settings: StaticSettings,
  { deadline, triesSuite }: { deadline: number | undefined; triesSuite: boolean },
): Promise<Searched> {
  session.stage('searching for an input');
  const lab = await session.lab();
  const given = settings.run === undefined ? undefined : parseCall(settings.run);
  const buildsOf = ({ library, programs, build }: BuildRecipe): (string | undefined)[] =>
    library === undefined || given ? [programs ?? build] : [library, programs ?? build];
  const planOf = (recipe: BuildRecipe, build: string | undefined = buildsOf(recipe)[0]): Plan => ({
    ...planFor(session, { ...settings, setup: recipe.setup, build: withTargets(build), run: 'true' }),
    fuzzing: true,
  });
  const recorderOf = (plan: Plan): Recorder =>
    new Recorder(lab, {
      number: session.record.attempts.length + 1,
      origin: 'upstream',
      plan,
      driver: new Map(),
    });

  const searched: Searched = { suiteIsPromising: false };
  let isMeasured = false;
  const measure = async (plan: Plan, lead: Lead): Promise<Next> => {
    // No input took the search long unless it hung, and each run of a hang waits out the limit.
    const brief = { ...plan, timeout_seconds: settings.timeoutSeconds ?? TIME_LIMIT.leastSeconds };
    const limited = lead.kind === 'hang' ? await withTimeLimit(session, plan, settings) : plan;
    const attempt = await session.attempt(lead.kind === 'both' ? brief : limited);
    isMeasured = true;
    // A written target frees nothing, so other oracles would report its leaks.
    if (lead.kind === 'reaching' && lead.target?.type !== 'written') searched.reaching ??= plan;
    return nextStep(session, attempt);
  };

  let recipes = 0;
  for await (const recipe of workingRecipes(session, project, settings, planOf)) {
    const builds = buildsOf(recipe);
    let plan = planOf(recipe);
    for (const [at, build] of builds.entries()) {
      plan = planOf(recipe, build);
      const seconds =
        deadline === undefined
          ? DEFAULT_SECONDS / builds.length
          : (((deadline - performance.now()) / 1000) * SHARE_OF_BUDGET) / (builds.length - at);
      const seeds = seedsOf(lab, settings);
      await searchLeads({
        recorder: recorderOf(plan),
        plan,
        tree: project,
        call: given,
        seeds,
        seconds,
        measure,
      });
      if (hasWitness(session) || allDecided(session)) return searched;
    }
    if (triesSuite)
      searched.suiteIsPromising ||= !isMeasured || (await suiteShowsFault(recorderOf(plan), recipe));
    if (isMeasured || ++recipes === MAX_RECIPES) break;
  }
  // With no recipe for its programs, a project may still have one for its tests.
  return { ...searched, suiteIsPromising: searched.suiteIsPromising || !isMeasured };
}

/** The user's inputs and the commit's. */
function seedsOf({ binding, sources }: Laboratory, { inputs = [] }: StaticSettings): Seed[] {
  const brought = sources.filter(({ side, path }) => side === 'fixed' && inputsOf(binding).includes(path));
  return [
    ...inputs.map(({ name, base64 }) => ({ name, content: Buffer.from(base64, 'base64') })),
    ...brought.map(({ path, content }) => ({ name: path, content })),
  ];
}

function nextStep(session: AuditSession, { hybrids }: Attempt): Next {
  if (allDecided(session)) return 'stop';
  const { binding } = session.record;
  const open = binding.functions.filter(({ id }) =>
    session.measurable.some((label) => label.function_id === id && session.verdict(label).missing.length > 0),
  );
  const repairs = open.filter((bound) => isChanged(bound) && !bound.changes.every(isInert));
  if (!hasWitness(session)) return { hybrids: [] };
  const separable = repairs.flatMap(({ id }) => {
    const revert = hybrids.find(({ function_id, direction }) => function_id === id && direction === 'revert');
    return (revert?.together_with.length ?? 0) === 0 ? [unitsOf(binding).filter((unit) => unit !== id)] : [];
  });
  return separable.length > 0 ? { hybrids: separable.slice(0, MAX_HYBRIDS) } : 'cover';
}

/** A test that the commit left alone seldom shows its fault, so the suite gets one short run, its build included. */
async function suiteShowsFault(recorder: Recorder, { build, runs }: BuildRecipe): Promise<boolean> {
  if (runs.length === 0 || !(await recorder.buildVulnerable())) return false;
  const command = [build ?? ':', ...runs].map((step) => `(${step})`).join('; ');
  const options = { command, traced: false, timeoutSeconds: BRIEF_SECONDS };
  const { findings } = await recorder.run('vulnerable', 'attack', options);
  return findings.some((finding) => finding.oracle === 'asan' || siteOf(finding)?.function_id);
}
