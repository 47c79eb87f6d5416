import { join } from 'node:path';
import { languageOf } from '../../code/index.js';
import type { BuildRecipe } from '../../ecosystems/index.js';
import { readText } from '../../host/index.js';
import { revisionFiles } from '../lab/revision-files.js';
import type { Attempt } from '../model/attempt.js';
import type { PlanInput } from '../model/plan.js';
import type { AuditSession } from '../session.js';
import { recipesToTry } from './working-recipes.js';

/** A driver's own build step lives in a file, so that every attempt has the same `build` and can reuse its work. */
const DRIVER_STEP = 'if [ -f poc/build.sh ]; then sh -e poc/build.sh; fi';

export type StarterPlan = Pick<PlanInput, 'functions' | 'route' | 'setup' | 'build'> & { run?: string };

export interface Starter {
  plan: StarterPlan;
  /** Every way to build that was detected, each as fields of a plan. */
  builds: (Pick<StarterPlan, 'setup' | 'build' | 'run'> & { makes: string })[];
}

/** The fields of a plan that the harness can fill in. Nothing is built to find them. */
export async function starterOf(
  session: AuditSession,
  attempts: Attempt[] = session.record.attempts,
): Promise<Starter | undefined> {
  if (session.measurable.length === 0) return undefined;
  const lab = await session.lab();
  const { binding } = lab;
  const { vulnerable, fixed } = revisionFiles(join(lab.bench.pristine, 'src'), lab);
  const bringsTest = binding.files.some(
    ({ path, role }) => role === 'test' && languageOf(path) !== undefined,
  );
  const builds: Starter['builds'] = [];
  for (const detected of await recipesToTry({ ...fixed, before: vulnerable.read, binding }, {})) {
    if (detected.withDriver) {
      const { setup, build, runs, withDriver } = detected;
      builds.push(...runs.slice(0, 1).map((run) => ({ makes: 'tests', setup, build, run })));
      builds.push({ makes: 'a guest with a driver', setup, ...withDriver });
      continue;
    }
    const { setup, build, programs, library, runs } = await mendedByAttempts(
      detected,
      attempts,
      session.record.dir,
    );
    const offer = (makes: string, command?: string, run?: string): Starter['builds'][number] => ({
      makes,
      setup,
      build: command ? `(${command}) && ${DRIVER_STEP}` : DRIVER_STEP,
      run,
    });
    const withTests = offer('tests', build, runs[0]);
    const lighter = [
      ...(programs ? [offer('libraries and programs', programs)] : []),
      ...(library ? [offer('one library', library)] : []),
    ];
    builds.push(...(bringsTest ? [withTests, ...lighter] : [...lighter, withTests]));
  }
  const functions = [...new Set(session.measurable.flatMap(({ function_id }) => function_id ?? []))];
  const { setup, build = DRIVER_STEP, run } = builds[0] ?? {};
  return { plan: { functions, route: 'full_project', setup, build, run }, builds };
}

/** The recipe with the remedies for each time that the controller tried it and the project did not build. */
async function mendedByAttempts(
  detected: BuildRecipe,
  attempts: Attempt[],
  dir: string,
): Promise<BuildRecipe> {
  let recipe = detected;
  for (const { plan, variants } of attempts) {
    const { system, setup, build, programs, library, runs } = recipe;
    const failed = variants.find(({ name, built }) => name === 'vulnerable' && !built);
    const isThis = [build, programs, library].some((command) => command && plan.build?.includes(command));
    if (!system || !failed || plan.setup !== setup || !isThis) continue;
    const remedies = system.remediesFor(await readText(join(dir, failed.build_log)));
    if (remedies.length > 0) recipe = { ...system.with([...system.remedies, ...remedies]), runs };
  }
  return recipe;
}
