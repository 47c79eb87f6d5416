import { quote } from 'shlex';
import { type Attempt, runsOf } from '../model/attempt.js';
import { type Binding, type BoundFunction, isChanged, isInert, SIDES } from '../model/binding.js';
import { searchForPlan } from '../search/search-for-plan.js';
import { unitsOf } from '../source/compose-tree.js';
import { neverReached, quietVariant, shows, siteOf } from '../verdict/observations.js';
import { violationsOf, witnessesOf } from '../verdict/witness.js';
import type { Experiment } from './instrumentation.js';
import type { Measured, RunOptions } from './measure-run.js';
import { changedLogging, withoutChangedLogging } from './quiet-tree.js';
import { type AttemptRecord, type AttemptRequest, type Laboratory, Recorder } from './recorder.js';
import { runHybrid, runWithoutOldGuards } from './run-hybrids.js';

const FOUND = '/tmp/found-input';

/** S3 and S4: runs a plan on both revisions, and on hybrids of them when only one shows a violation. */
export async function runAttempt(lab: Laboratory, request: AttemptRequest): Promise<AttemptRecord> {
  const recorder = new Recorder(lab, request);
  return recorder.finish(await experiment(recorder));
}

/** One run of the fixed side that counts as no attempt. Nothing if that side does not build. */
export async function runFixedSide(
  lab: Laboratory,
  request: AttemptRequest,
  options: RunOptions,
): Promise<Measured | undefined> {
  const recorder = new Recorder(lab, request);
  const built = (await recorder.buildVulnerable()) && (await recorder.build('fixed', unitsOf(lab.binding)));
  return built ? recorder.run('fixed', 'attack', options) : undefined;
}

async function experiment(recorder: Recorder): Promise<Attempt['stop']> {
  const { plan, driver } = recorder.request;
  const broken = (): Attempt['stop'] => (recorder.altered ? 'source-altered' : 'build-failed');
  if (!(await recorder.buildVulnerable())) return broken();
  if (plan.search && !driver.has(plan.search.save_as)) {
    const found = await (plan.search.command ? searchForPlan : search)(recorder, plan.search);
    if (!found) return 'search-exhausted';
    driver.set(plan.search.save_as, { content: found, executable: false });
    if (!(await recorder.buildVulnerable())) return broken();
  }
  if ((await recorder.repeat('vulnerable', plan.repeats)).length < plan.repeats) return 'unobserved';
  if (plan.control) await recorder.run('vulnerable', 'control', { command: plan.control, traced: true });
  if (!(await recorder.build('fixed', unitsOf(recorder.lab.binding)))) return broken();
  if ((await recorder.repeat('fixed', plan.repeats)).length < plan.repeats) return 'unobserved';
  await runQuietSides(recorder);
  await runWithoutOldGuards(recorder);
  for (const bound of suspects(recorder.attempt, recorder.lab.binding)) {
    for (const direction of ['fix', 'revert'] as const) await runHybrid(recorder, bound, direction);
  }
  return 'completed';
}

async function search(
  recorder: Recorder,
  { fuzzer, seeds, seconds }: NonNullable<Experiment['search']>,
): Promise<Buffer | undefined> {
  const perInput = Math.ceil(recorder.request.plan.timeout_seconds);
  const options = `-seed=1 -max_total_time=${seconds} -timeout=${perInput} -exact_artifact_path=${FOUND}`;
  const { collected } = await recorder.run('vulnerable', 'search', {
    command: `mkdir /tmp/corpus && ${fuzzer} ${options} /tmp/corpus ${seeds ? quote(seeds) : ''}`,
    traced: true,
    timeoutSeconds: seconds + perInput + 60,
    collect: `[ -f ${FOUND} ] && base64 ${FOUND} && echo`,
  });
  return collected ? Buffer.from(collected, 'base64') : undefined;
}

/** Runs each side without the logging that the fix changed, to tell whether an assertion only detects that. */
async function runQuietSides(recorder: Recorder): Promise<void> {
  const { binding } = recorder.lab;
  if (!witnessesOf(recorder.attempt).some(({ finding }) => finding.oracle === 'assertion')) return;
  for (const side of SIDES) {
    if (!binding.functions.some((bound) => changedLogging(bound, side).length > 0)) continue;
    const variant = await recorder.build(
      quietVariant(side),
      side === 'fixed' ? unitsOf(binding) : [],
      (tree) => withoutChangedLogging(tree, binding.functions),
    );
    if (variant) await recorder.repeat(variant, 1);
  }
}

/** The functions whose hybrids can tell something: changed, run, and labelled. */
function suspects(attempt: Attempt, { functions, labels }: Binding): BoundFunction[] {
  const steady = violationsOf(attempt).filter(
    ({ persists, signature }) =>
      !persists && runsOf(attempt, 'vulnerable').every((run) => shows(run, signature)),
  );
  if (steady.length === 0) return [];
  const labelled = functions.filter(({ id }) =>
    labels.some((label) => label.function_id === id && !label.barrier),
  );
  // To clear the function in which a fault surfaces, the fault has to be pinned on another.
  const blamesAnother = labelled.some(
    ({ id, changes }) =>
      changes.every(isInert) && steady.some(({ finding }) => siteOf(finding)?.function_id === id),
  );
  return (blamesAnother ? functions : labelled).filter(
    (bound) => bound.fixed && isChanged(bound) && !neverReached(attempt, bound.id),
  );
}
