import type { BuildRecipe } from '../../ecosystems/index.js';
import { commandOf, namesFile, notingCalls, parseCalls } from '../lab/program-calls.js';
import { RUN_INPUTS } from '../lab/run-inputs.js';
import { type Attempt, runsOf } from '../model/attempt.js';
import { SIDES } from '../model/binding.js';
import type { Plan } from '../model/plan.js';
import { INPUT } from '../search/calls.js';
import { extensionOf } from '../search/seeds.js';
import type { AuditSession } from '../session.js';
import { distinctFindings, reached, shows, signatureOf } from '../verdict/observations.js';
import { inputsOf, type Project } from './detect-recipes.js';
import { planFor, type StaticSettings, TIME_LIMIT, timed, withTimeLimit } from './static-plans.js';
import { allDecided, hasWitness } from './static-progress.js';
import { workingRecipes } from './working-recipes.js';

export interface Replayed {
  /** The first plan that ran a labelled function. */
  reaching?: Plan;
  /** A brief replay left out tests that take long. */
  cutShort: boolean;
}

const MAX_CALLS = 8;
/** While a search is still to come, tests get this long. */
export const BRIEF_SECONDS = 20;

/** Runs the fixed revision's tests and inputs on both sides. `brief` says that a search may follow. */
export async function replayTests(
  session: AuditSession,
  project: Project,
  settings: StaticSettings,
  { brief }: { brief: boolean },
): Promise<Replayed> {
  session.stage("running the commit's tests");
  // A commit that adds no test file often needs a search, which can then use the same object files.
  const addsTest = project.binding.files.some(({ role, status }) => role === 'test' && status === 'added');
  const planOf = ({ setup, build }: BuildRecipe, run: string = 'true'): Plan => ({
    ...planFor(session, { ...settings, setup, build, run }),
    ...(brief && !addsTest && { fuzzing: true }),
  });
  const replayed: Replayed = { cutShort: false };
  const measure = async (plan: Plan): Promise<Attempt> => {
    const attempt = await session.attempt(plan, 'upstream');
    if (plan.functions.some((id) => SIDES.some((side) => reached(runsOf(attempt, side), id))))
      replayed.reaching ??= plan;
    if (!allDecided(session) && hidesAnotherFault(attempt))
      await session.attempt({ ...plan, keep_going: true }, 'upstream');
    return attempt;
  };

  const first = (recipe: BuildRecipe): Plan => planOf(recipe, recipe.runs[0]);
  for await (const recipe of workingRecipes(session, project, settings, first)) {
    for (const plan of plansOnGivenInputs(planOf(recipe), settings)) {
      await measure(await withTimeLimit(session, plan, settings));
      if (allDecided(session)) return replayed;
    }
    const { runs, guesses = [] } = recipe;
    const suite = planOf(recipe, runs.map((command) => `(${command})`).join('; ') || undefined);
    // Only a detected suite comes with guesses.
    const calls = guesses.length > 0 ? await callsOnInputs(session, suite, settings) : [];
    for (const run of [...calls, ...runs, ...guesses]) {
      if (guesses.includes(run) && hasWitness(session)) return replayed;
      // A search gives inputs to programs in more ways than a guess does.
      if (guesses.includes(run) && brief && inputsOf(project.binding).length === 0) break;
      // Every run of a suite that holds a hang would wait out a limit of many times the suite's length.
      if (calls.length > 0 && runs.includes(run) && hasWitness(session, 'runaway')) return replayed;
      const plan =
        brief && !hasWitness(session) && settings.timeoutSeconds === undefined
          ? await timed(session, { ...planOf(recipe, run), timeout_seconds: BRIEF_SECONDS }, settings)
          : await withTimeLimit(session, planOf(recipe, run), settings);
      replayed.cutShort ||= plan === undefined;
      if (plan && (await measure(plan)).stop !== 'completed') break;
      if (allDecided(session)) return replayed;
    }
    const ran = session.record.attempts.some(({ runs: measured }) =>
      measured.some(({ binaries }) => Object.keys(binaries).length > 0),
    );
    if (replayed.reaching || replayed.cutShort || (ran && settings.run !== undefined)) break;
  }
  return replayed;
}

/** The user's command on each of the user's inputs. */
function plansOnGivenInputs(base: Plan, { run, inputs = [] }: StaticSettings): Plan[] {
  if (!run?.includes(INPUT)) return [];
  return inputs.map((input) => {
    const path = `${RUN_INPUTS}/input${extensionOf(input)}`;
    return {
      ...base,
      precondition: 'The content of the input.',
      entry_point: run,
      input: `the file ${input.name}, which the user gave.`,
      scope: 'one run on this input, with no search beyond it.',
      files: { [path]: { base64: input.base64 } },
      run: run.replaceAll(INPUT, path),
    };
  });
}

/** The commands by which the suite gives the commit's inputs to the project's programs. */
async function callsOnInputs(
  session: AuditSession,
  suite: Plan,
  settings: StaticSettings,
): Promise<string[]> {
  const inputs = inputsOf(session.record.binding);
  // A property is checked by the tests, not by the programs that they start.
  if (inputs.length === 0 || settings.property !== undefined) return [];
  const plan = { ...suite, timeout_seconds: Math.max(suite.timeout_seconds, TIME_LIMIT.whileTimingSeconds) };
  const calls = parseCalls((await session.runFixedSide(plan, notingCalls(plan.run)))?.collected ?? '');
  const commands = calls.filter((call) => inputs.some((input) => namesFile(call, input))).map(commandOf);
  return [...new Set(commands)].slice(0, MAX_CALLS);
}

/** A hybrid shows a memory fault that neither side does: the vulnerable side may have stopped before it. */
function hidesAnotherFault(attempt: Attempt): boolean {
  const sides = attempt.runs.filter(({ variant }) => variant === 'vulnerable' || variant === 'fixed');
  return distinctFindings(attempt.runs).some(
    (finding) => finding.oracle === 'asan' && !sides.some((run) => shows(run, signatureOf(finding))),
  );
}
