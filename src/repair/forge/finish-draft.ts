import { pathRole } from '../../code/index.js';
import { outcomesById } from '../../ecosystems/index.js';
import { counted } from '../../host/index.js';
import type { Environment } from '../environment/environment.js';
import { forgetRuns, keptRuns } from '../environment/kept-runs.js';
import { passedIn, runTests, testsOf } from '../environment/test-sandbox.js';
import { forgetBaselines } from '../grading/baseline.js';
import { isSecurityTest } from '../grading/expected-suite.js';
import { outdatedTests } from '../grading/outdated-tests.js';
import { runSecurityTests } from '../grading/run-security-tests.js';
import { FLAKY, withReason } from '../grading/steady-runs.js';
import { fixLocations } from '../patches/fix-locations.js';
import { patchFromChanges } from '../patches/git-patch.js';
import { withTests } from '../patches/with-tests.js';
import type { FixLocation } from '../tasks/meta.js';
import { type TaskValidation, validateTasks } from '../validation/validate-task.js';
import { chooseSuite } from './choose-suite.js';
import type { Forging } from './forging.js';
import type { HiddenTests } from './hidden-tests.js';
import { neededPart } from './narrow-fix.js';
import { Refusal } from './refusal.js';
import { CONTROL_TEST } from './witness.js';
import { advisoryPrompt, locatePrompt, writeDiagnosis } from './write-prompts.js';

/** Tests that are quicker than this run twice in each of validation's checks, and others once. */
const QUICK_MS = 1000;
/** Maintainers do leave a test broken, but hardly this share of them. */
const MOST_BROKEN = 0.05;

/** Chooses the regression tests, writes the prompts and validates. */
export async function finishDraft(forging: Forging, hidden: HiddenTests): Promise<TaskValidation> {
  const { subject, draft, options, fix, tests, limits } = forging;
  const { setup, found } = hidden;
  options.onStep?.('choosing the regression tests');
  const runs = found?.sides ? [found.sides.fixed, found.sides.vulnerable] : [];
  const times = runs.map(({ process }) => process.durationMs);
  const startMs = times.length > 0 ? Math.min(...times) : 0;
  const once = { keptRuns: keptRuns({ once: true }) };
  const suite = await chooseSuite(
    { ...hidden.environment, ...once },
    { ...limits, setup, fix, tests, startMs },
  );
  await draft.update({ tests: { ...setup.tests, ...suite.settings } });
  const environment = await draft.open();
  const passedBefore = passedIn(suite.run);
  const leftOut = await brokenByFix({ ...environment, ...once }, passedBefore, forging);
  const witnessed = subject.witness
    ? testsOf(await runSecurityTests(environment, { ...limits, changes: fix }))
    : [];
  if (witnessed.some(({ id, outcome }) => id === CONTROL_TEST && outcome !== 'passed'))
    leftOut[CONTROL_TEST] = 'it does not exit with 0 on the fixed revision';

  options.onStep?.('writing the prompts');
  const locations = await writePrompts(forging, { ...hidden, environment });
  const forged = {
    filter: options.filter?.source,
    with: options.extraPackages,
    setup_written_by: hidden.isProposed ? 'model' : undefined,
    rejected_tests: found?.rejected.map(({ id, why }) => ({ id, why })) ?? [],
  };
  await draft.update({ left_out: leftOut, fix_locations: locations, forged });

  options.onStep?.(`validating, with ${counted(passedBefore.length, 'regression test')}`);
  const slowestMs = Math.max(suite.run.process.durationMs, times[0] ?? 0);
  // Code that hangs gets the whole of the usual limit, as it will before each trial, and so gets it once.
  const isQuick = slowestMs < QUICK_MS && !runs.some(({ process }) => process.limit);
  async function validate(repeats: number): Promise<TaskValidation> {
    const frugal = {
      ...options,
      repeats,
      baselineRuns: repeats,
      keptRuns: keptRuns({ once: repeats === 1 }),
    };
    return (await validateTasks([draft.dir], frugal))[0] as TaskValidation;
  }
  let validation = await validate(isQuick ? 2 : 1);
  if (!validation.valid) {
    // One run cannot tell a flaky test from a broken one.
    await forgetRuns(environment);
    await forgetBaselines(environment);
    if (validation.build === 'passed' && validation.phases.vulnerable === 'passed')
      validation = await validate(3);
  }
  if (!validation.valid) {
    await forgetRuns(environment);
    throw new Refusal('invalid', `the task is not valid: ${validation.errors.join('\n')}`);
  }
  for (const flaky of validation.flaky) leftOut[flaky] = FLAKY;
  await draft.update({ left_out: leftOut });
  const { narrowed } = suite.settings;
  return { ...validation, warnings: [...new Set([...(narrowed ? [narrowed] : []), ...validation.warnings])] };
}

/** The regression tests that a right fix need not pass, each with why. Validation refuses a fix that breaks many. */
async function brokenByFix(
  environment: Environment,
  passed: string[],
  { fix, tests, limits }: Forging,
): Promise<Record<string, string>> {
  // To leave out the earlier form of a security test would leave out the test.
  const passedBefore = passed.filter((id) => !isSecurityTest(environment, id));
  const outdated = await outdatedTests(
    environment,
    passedBefore,
    { source: fix, whole: withTests(fix, tests) },
    limits,
  );
  const outcomes = outcomesById(testsOf(await runTests(environment, { ...limits, changes: fix })));
  const failing = passedBefore.filter(
    (id) => !Object.hasOwn(outdated, id) && ['failed', 'error'].includes(outcomes.get(id) ?? ''),
  );
  const areFew = failing.length <= passedBefore.length * MOST_BROKEN;
  return { ...outdated, ...withReason(areFew ? failing : [], "it fails with the maintainer's fix") };
}

async function writePrompts(
  { subject, draft, options, fix, limits }: Forging,
  { environment, found }: HiddenTests,
): Promise<FixLocation[]> {
  const { witness, item } = subject;
  // A helper that the hidden tests bring with them is no place of the fault.
  const changes = new Map(
    [...fix].filter(([path]) => !(found?.tests.has(path) && pathRole(path) === 'test')),
  );
  const needed = item.fixed.type === 'git' ? changes : await neededPart(environment, { ...limits, changes });
  const confirmed = witness && [{ file: witness.file, functions: [witness.function].filter(Boolean) }];
  const locations = confirmed ?? (await fixLocations(environment.repo, needed));
  const advisory = advisoryPrompt(subject, locations);
  const diff = String(await patchFromChanges(environment.repo, needed));
  const diagnosis =
    typeof options.diagnosis === 'object'
      ? await writeDiagnosis(options.diagnosis, { advisory, diff, locations }, options.signal)
      : options.diagnosis;
  await draft.write({ 'advisory.md': advisory, 'locate.md': locatePrompt(locations) });
  if (diagnosis) await draft.write({ 'diagnose.md': diagnosis });
  return locations;
}
