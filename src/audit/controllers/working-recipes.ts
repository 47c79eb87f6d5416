import type { BuildRecipe } from '../../ecosystems/index.js';
import { Recorder } from '../lab/recorder.js';
import type { Plan } from '../model/plan.js';
import type { AuditSession } from '../session.js';
import type { Recipe } from '../source/requests.js';
import { detectRecipes, type Project } from './detect-recipes.js';
import { rememberedRecipe, rememberRecipe } from './remembered-recipe.js';

/** A failed build often shows only its first problem, so one recipe may be mended this many times. */
const MAX_MENDS = 6;

/** In the order in which to try them: first the one that last worked for the project, then those detected. */
export async function recipesToTry(project: Project, given: Recipe): Promise<BuildRecipe[]> {
  const detected = detectRecipes(project, given);
  const isGiven = given.setup !== undefined || given.build !== undefined;
  const remembered = isGiven ? undefined : await rememberedRecipe(project.binding);
  if (!remembered) return detected;
  if (remembered.type === 'given') {
    const { setup, build } = remembered;
    return [...detectRecipes(project, { ...given, setup, build }).slice(0, 1), ...detected];
  }
  const same = detected.find(({ system }) => system?.name === remembered.system);
  if (!same?.system) return detected;
  // A remedy of another commit may turn off the very code of this one, so the plain recipe stays in the list.
  const others = detected.filter((recipe) => recipe !== same || remembered.remedies.length > 0);
  return [{ ...same.system.with(remembered.remedies), runs: same.runs, guesses: same.guesses }, ...others];
}

/**
 * The recipes with which the vulnerable side builds, each mended as far as its errors suggest. A failed build is
 * recorded as an attempt. `planOf` gives the plan that the caller will try first, whose build is then done already.
 */
export async function* workingRecipes(
  session: AuditSession,
  project: Project,
  given: Recipe,
  planOf: (recipe: BuildRecipe) => Plan,
): AsyncGenerator<BuildRecipe> {
  const tried = new Set<string>();
  let isRemembered = false;
  for (const first of await recipesToTry(project, given)) {
    if (first.withDriver && first.runs.length === 0) continue;
    const recipe = await mended(session, first, planOf, tried);
    if (!recipe) continue;
    const before = session.record.attempts.length;
    try {
      yield recipe;
    } finally {
      const attempts = session.record.attempts.slice(before);
      const measured = attempts.some(({ runs }) =>
        runs.some((run) => Object.keys(run.coverage ?? {}).length > 0),
      );
      if (measured && !isRemembered) await rememberRecipe(project.binding, recipe, given);
      isRemembered ||= measured;
    }
  }
}

async function mended(
  session: AuditSession,
  first: BuildRecipe,
  planOf: (recipe: BuildRecipe) => Plan,
  tried: Set<string>,
): Promise<BuildRecipe | undefined> {
  let recipe = first;
  for (let mends = 0; mends <= MAX_MENDS; mends++) {
    const identity = JSON.stringify([recipe.setup, recipe.build, recipe.runs]);
    if (tried.has(identity)) return undefined;
    tried.add(identity);
    const plan = planOf(recipe);
    const number = session.record.attempts.length + 1;
    const trial = new Recorder(await session.lab(), { number, origin: 'upstream', plan, driver: new Map() });
    if (await trial.buildVulnerable()) return recipe;
    await session.attempt(plan, 'upstream');
    const { system, runs, guesses } = recipe;
    const remedies = system?.remediesFor(trial.lastBuildLog) ?? [];
    if (!system || remedies.length === 0) return undefined;
    recipe = { ...system.with([...system.remedies, ...remedies]), runs, guesses };
  }
  return undefined;
}
