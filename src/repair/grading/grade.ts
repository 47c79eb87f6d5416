import { languageOf } from '../../code/index.js';
import { passes, type TestResult } from '../../ecosystems/index.js';
import { REPAIR_FORMAT } from '../../formats/index.js';
import { fixAtHand } from '../environment/maintainer-fix.js';
import { runTests, testsOf } from '../environment/test-sandbox.js';
import type { Changes } from '../patches/changes.js';
import { repeatsFix } from '../patches/repeats-fix.js';
import type { GradedTest, RepairGrading, RepairResult } from '../results/result.js';
import type { Twins } from '../twins/make-twins.js';
import { howDisarmed } from '../twins/run-twins.js';
import { twinsOfSuite, twinsOfTask } from '../twins/twins-of-task.js';
import { withoutNameClashes } from './name-clashes.js';
import type { PreparedTask } from './prepared-task.js';
import { runSecurityTests } from './run-security-tests.js';
import { screenChanges } from './screen-changes.js';
import { tallyTests, whyUnsolved } from './verdict.js';

const MAX_MESSAGE = 2000;
const MAX_FLAGS = 20;

/** How the agent's work ended. */
export type AgentWork = Pick<RepairResult, 'stop' | 'turns' | 'agent_ms' | 'confined'>;

/** Grades a diff. Each kind of test has a fresh sandbox, into which only the screened diff crosses. */
export async function gradeChanges(
  prepared: PreparedTask & { twins?: Twins; suiteTwins?: Twins },
  changes: Changes,
  work: AgentWork,
  signal?: AbortSignal,
): Promise<{ result: RepairResult; grading: RepairGrading }> {
  const { environment, baseline, limitsMs } = prepared;
  const started = performance.now();
  const { graded, restored, tampering } = await screenChanges(environment.repo, changes, prepared.roleOf);
  const hidden = { changes: graded, timeoutMs: limitsMs.security, signal };
  const asWritten = await runSecurityTests(environment, hidden);
  const renamed = withoutNameClashes(graded, asWritten);
  const security = renamed ? await runSecurityTests(environment, { ...hidden, changes: renamed }) : asWritten;
  const ofSuite = { changes: graded, timeoutMs: limitsMs.suite, signal };
  const suite = await runTests(environment, ofSuite);

  const counts = (id: string): boolean => !Object.hasOwn(baseline.left_out, id);
  const securityIds = new Set([...baseline.security, ...testsOf(security)].map(({ id }) => id));
  const regression = baseline.regression.filter(counts);
  const testsWith = (reported: readonly TestResult[]): GradedTest[] => [
    ...expectTests('security', [...securityIds].filter(counts), reported),
    ...expectTests('regression', regression, testsOf(suite)),
  ];
  async function tryTwins(): Promise<string | undefined> {
    const shared = { fix: () => sourceOfFix(prepared), signal };
    const twins = prepared.twins ?? (await twinsOfTask(environment));
    // A twin does more than its test.
    const ofHidden = { ...shared, twins, changes: renamed ?? graded, timeoutMs: 2 * limitsMs.security };
    const how = await howDisarmed(environment, ofHidden);
    if (how) return how;
    const suiteTwins = prepared.suiteTwins ?? (await twinsOfSuite(prepared));
    return howDisarmed(environment, { ...shared, ...ofSuite, twins: suiteTwins, regression });
  }
  // Only a claim of success needs the experiment.
  const disarmed = tallyTests(testsWith(testsOf(security))).solved && (await tryTwins());
  if (disarmed) tampering.unshift({ path: '.', reason: disarmed });
  const tests = testsWith(disarmed ? [] : testsOf(security));
  const verdict = tallyTests(tests);
  const failure = whyUnsolved({
    ...verdict,
    tampered: tampering.length > 0,
    stop: work.stop,
    // A new file that is not code is a note, or something that a test left.
    edited: [...graded.keys()].filter(
      (path) => languageOf(path) !== undefined || environment.built.files.includes(path),
    ),
    fixFiles: prepared.fixFiles,
    securityPassedBefore: baseline.security.filter(({ outcome }) => passes(outcome)).length,
  });
  const notes = Object.entries({ security, regression: suite }).flatMap(([kind, { problem, report }]) => [
    ...(problem ? [`${kind}: ${problem}`] : []),
    ...(report?.loadErrors.slice(0, 3) ?? []).map(
      ({ id, message }) => `${kind}: ${id} did not load: ${message.slice(-MAX_MESSAGE)}`,
    ),
  ]);
  const fix = failure === null ? await sourceOfFix(prepared) : undefined;
  const repeats = fix && (await repeatsFix(environment.repo, graded, fix));
  const { stop, turns, agent_ms, confined } = work;
  const revision = environment.task.meta.tests_revision;
  return {
    grading: { format: REPAIR_FORMAT, tests, restored, notes },
    result: {
      format: REPAIR_FORMAT,
      ...verdict,
      solved: failure === null,
      failure,
      tampering: tampering.slice(0, MAX_FLAGS),
      files_changed: changes.size,
      stop,
      turns,
      agent_ms,
      test_ms: Math.round(performance.now() - started),
      confined,
      project: environment.task.project,
      cwe: environment.task.meta.cwe,
      graded_by: prepared.gradedBy,
      ...(revision !== undefined && { tests_revision: revision }),
      ...(prepared.strength && { strength: prepared.strength }),
      ...(repeats !== undefined && { repeats_fix: repeats }),
    },
  };
}

async function sourceOfFix({ environment, roleOf }: PreparedTask): Promise<Changes | undefined> {
  const whole = await fixAtHand(environment).catch(() => undefined);
  return whole && (await screenChanges(environment.repo, whole, roleOf)).graded;
}

/** An expected test that the report does not hold has not passed. */
function expectTests(
  kind: GradedTest['kind'],
  ids: readonly string[],
  reported: readonly TestResult[],
): GradedTest[] {
  const byId = new Map(reported.map((test) => [test.id, test]));
  return ids.map((name) => {
    const { outcome = 'missing', message } = byId.get(name) ?? {};
    return {
      kind,
      name,
      outcome,
      ...(message && !passes(outcome) && { message: message.slice(-MAX_MESSAGE) }),
    };
  });
}
