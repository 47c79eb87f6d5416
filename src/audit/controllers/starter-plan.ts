import { join } from 'node:path';
import { revisionFiles } from '../lab/revision-files.js';
import type { PlanInput } from '../model/plan.js';
import type { AuditSession } from '../session.js';
import { detectRecipes } from './detect-recipes.js';

/** A driver's own build step lives in a file, so that every attempt has the same `build` and can reuse its work. */
const DRIVER_STEP = 'if [ -f poc/build.sh ]; then sh -e poc/build.sh; fi';

export type StarterPlan = Pick<PlanInput, 'functions' | 'route' | 'setup' | 'build'> & { run?: string };

/** The fields of a plan that the harness can fill in. Nothing is built to find them. */
export async function starterPlan(session: AuditSession): Promise<StarterPlan | undefined> {
  if (session.measurable.length === 0) return undefined;
  const lab = await session.lab();
  const { vulnerable, fixed } = revisionFiles(join(lab.bench.pristine, 'src'), lab);
  const [recipe] = detectRecipes({ ...fixed, before: vulnerable.read, binding: lab.binding }, {});
  return {
    functions: [...new Set(session.measurable.flatMap(({ function_id }) => function_id ?? []))],
    route: 'full_project',
    setup: recipe?.setup,
    build: recipe?.build ? `(${recipe.build}) && ${DRIVER_STEP}` : DRIVER_STEP,
    run: recipe?.runs[0],
  };
}
