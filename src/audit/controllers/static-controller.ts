import { join } from 'node:path';
import { measuringOf } from '../../ecosystems/index.js';
import { commandOf, namesFile, notingCalls, parseCalls } from '../lab/program-calls.js';
import { revisionFiles } from '../lab/revision-files.js';
import { type Attempt, runsOf } from '../model/attempt.js';
import { type BoundFunction, lineOf, SIDES } from '../model/binding.js';
import { type Oracle, type Plan, planSchema } from '../model/plan.js';
import type { AuditSession } from '../session.js';
import type { Recipe } from '../source/requests.js';
import { REPAIR_WORDS } from '../verdict/fault-kinds.js';
import { distinctFindings, reached, shows, signatureOf } from '../verdict/observations.js';
import { unknownToMsan, witnessesOf } from '../verdict/witness.js';
import { detectRecipes, inputsOf, type Project } from './detect-recipes.js';
import { rationaleFromExperiments } from './static-rationale.js';

type StaticOracle = Exclude<Oracle['type'], 'assertion' | 'resource'>;

export interface StaticSettings extends Recipe {
  /** Left out: `sanitizers`, and then whichever others the fix hints at. */
  oracle?: StaticOracle;
  /** The security property that the tests check. With it, a failing test is a violation. */
  property?: string;
  /** Growth past this is a violation. */
  memoryMb?: number;
  /** Left out: ten times what the fixed side takes. */
  timeoutSeconds?: number;
}

const TIME_LIMIT = { factor: 10, leastSeconds: 5, mostSeconds: 600, whileTimingSeconds: 60 };

const MAX_CALLS = 8;

/** The oracles that need a build of their own, and the words of a fix that make each worth one. */
const HINTS: [StaticOracle, RegExp][] = [
  ['lsan', REPAIR_WORDS.leak],
  ['msan', REPAIR_WORDS.uninitialised],
  ['tsan', REPAIR_WORDS.race],
];

/** The controller with no model: it replays the fixed revision's tests and inputs on both sides. */
export async function runStaticController(session: AuditSession, settings: StaticSettings): Promise<void> {
  const allDecided = (): boolean => {
    for (const rationale of rationaleFromExperiments(session)) session.argue(rationale);
    return session.measurable.every((label) => session.verdict(label).missing.length === 0);
  };
  const hasWitness = (wanted?: string): boolean =>
    session.record.attempts.flatMap(witnessesOf).some(({ signature }) => signature === (wanted ?? signature));
  const reaching: Plan[] = [];
  for (const { runs, guesses = [], ...recipe } of detectRecipes(await projectOf(session), settings)) {
    // Only a detected suite comes with guesses.
    const calls = guesses.length > 0 ? await callsOnInputs(session, { ...settings, ...recipe }, runs) : [];
    for (const run of [...calls, ...runs, ...guesses]) {
      if (guesses.includes(run) && hasWitness()) return;
      // Every run of a suite that holds a hang would wait out a limit of many times the suite's length.
      if (calls.length > 0 && runs.includes(run) && hasWitness('runaway')) return;
      const plan = await withTimeLimit(session, planFor(session, { ...settings, ...recipe, run }), settings);
      const attempt = await session.attempt(plan, 'upstream');
      if (attempt.stop !== 'completed') break;
      if (plan.functions.some((id) => SIDES.some((side) => reached(runsOf(attempt, side), id))))
        reaching.push(plan);
      if (!allDecided() && hidesAnotherFault(attempt))
        await session.attempt({ ...plan, keep_going: true }, 'upstream');
      if (allDecided()) return;
    }
    const ran = session.record.attempts.some(({ runs: measured }) =>
      measured.some(({ binaries }) => Object.keys(binaries).length > 0),
    );
    if (reaching.length > 0 || (ran && settings.run !== undefined)) break;
  }

  const [plan] = reaching;
  if (plan?.oracle.type !== 'sanitizers' || settings.oracle) return;
  for (const oracle of hintedOracles(session.record.binding.functions)) {
    if (hasWitness()) break;
    const attempt = await session.attempt({ ...plan, oracle: oracleFor({ oracle }) }, 'upstream');
    if (oracle === 'msan' && unknownToMsan(attempt).length > 0) {
      const timeout_seconds = settings.timeoutSeconds ?? TIME_LIMIT.whileTimingSeconds;
      const slow = { ...plan, oracle: oracleFor({ oracle: 'valgrind' }), timeout_seconds };
      await session.attempt(await withTimeLimit(session, slow, settings), 'upstream');
    }
  }
  allDecided();
}

/** The commands by which the suite gives the commit's inputs to the project's programs. */
async function callsOnInputs(
  session: AuditSession,
  settings: StaticSettings,
  suite: string[],
): Promise<string[]> {
  const inputs = inputsOf(session.record.binding);
  // A property is checked by the tests, not by the programs that they start.
  if (inputs.length === 0 || settings.property !== undefined) return [];
  const timeoutSeconds = Math.max(settings.timeoutSeconds ?? 0, TIME_LIMIT.whileTimingSeconds);
  const run = suite.map((command) => `(${command})`).join('; ');
  const plan = planFor(session, { ...settings, run, timeoutSeconds });
  const calls = parseCalls((await session.runFixedSide(plan, notingCalls(plan.run)))?.collected ?? '');
  const commands = calls.filter((call) => inputs.some((input) => namesFile(call, input))).map(commandOf);
  return [...new Set(commands)].slice(0, MAX_CALLS);
}

async function projectOf(session: AuditSession): Promise<Project> {
  const { bench, binding, sources } = await session.lab();
  const { vulnerable, fixed } = revisionFiles(join(bench.pristine, 'src'), { binding, sources });
  return { binding, ...fixed, before: vulnerable.read };
}

function planFor(session: AuditSession, settings: StaticSettings & { run: string }): Plan {
  const { setup, build, run, control } = settings;
  return planSchema.parse({
    functions: [...new Set(session.measurable.map(({ function_id }) => function_id))],
    root_cause: 'The commit repairs a fault in at least one of the functions that it changes.',
    precondition: "Whatever the fixed revision's tests and inputs set up.",
    entry_point: run,
    route: 'full_project',
    oracle: oracleFor(settings),
    contract: "The driver is the project's own, and the fixed revision has to get through it.",
    input: 'the tests and inputs of the fixed revision, unchanged.',
    scope: 'one replay of these tests and inputs, with no search beyond them.',
    setup,
    build,
    run,
    control,
    timeout_seconds: settings.timeoutSeconds ?? TIME_LIMIT.whileTimingSeconds,
  });
}

function oracleFor({ oracle = 'sanitizers', property, memoryMb }: StaticSettings): Oracle {
  if (property !== undefined) {
    const rationale =
      'The user states that the tests check this property, so a test that fails shows its violation.';
    return { type: 'assertion', rationale, property, violated_when: { exit_code: 'nonzero' } };
  }
  if (memoryMb !== undefined)
    return { type: 'resource', rationale: 'Unbounded growth meets the memory limit.', memory_mb: memoryMb };
  return {
    type: oracle,
    rationale: "It is relevant exactly when it shows the commit's own fault, which check 3 requires.",
  };
}

async function withTimeLimit(session: AuditSession, plan: Plan, settings: StaticSettings): Promise<Plan> {
  if (settings.timeoutSeconds !== undefined) return plan;
  const run = await session.runFixedSide(plan, { command: plan.run, traced: false });
  const { factor, leastSeconds, mostSeconds } = TIME_LIMIT;
  const seconds = run && !run.limit ? Math.ceil((run.duration_ms * factor) / 1000) : 0;
  return { ...plan, timeout_seconds: Math.min(mostSeconds, Math.max(leastSeconds, seconds)) };
}

/** A hybrid shows a memory fault that neither side does: the vulnerable side may have stopped before it. */
function hidesAnotherFault(attempt: Attempt): boolean {
  const sides = attempt.runs.filter(({ variant }) => variant === 'vulnerable' || variant === 'fixed');
  return distinctFindings(attempt.runs).some(
    (finding) => finding.oracle === 'asan' && !sides.some((run) => shows(run, signatureOf(finding))),
  );
}

function hintedOracles(functions: BoundFunction[]): StaticOracle[] {
  const addedUnder = (oracle: StaticOracle): string =>
    functions
      .filter(({ file }) => measuringOf(file)?.crashes?.sanitizers.some((one) => one === oracle))
      .flatMap((bound) => bound.changed_lines.fixed.map((line) => lineOf(bound.fixed, line)))
      .join('\n');
  return HINTS.filter(([oracle, hint]) => hint.test(addedUnder(oracle))).map(([oracle]) => oracle);
}
