import type { EpisodeResult } from '../../agents/index.js';
import { fileKind } from '../../code/index.js';
import type { Changes } from '../patches/changes.js';
import { type GradedTest, REPAIR_FORMAT, type RepairGrading, type RepairResult } from '../results/result.js';
import { passes, type TestResult } from '../runners/test-result.js';
import type { PreparedTask } from './prepared-task.js';
import { runSecurityTests } from './run-security-tests.js';
import { runSuite, testsOf } from './run-suite.js';
import { screenChanges } from './screen-changes.js';
import { tallyTests, whyUnsolved } from './verdict.js';

const MAX_MESSAGE = 2000;
const MAX_FLAGS = 20;

/** How the agent's work ended. */
export type AgentWork = Pick<RepairResult, 'turns' | 'agent_ms' | 'confined'> & {
  stop: EpisodeResult['stop'];
};

export interface Graded {
  result: RepairResult;
  grading: RepairGrading;
}

/** Grades a diff. Each kind of test has a fresh sandbox, into which only the screened diff crosses. */
export async function gradeChanges(
  prepared: PreparedTask,
  changes: Changes,
  work: AgentWork,
  signal?: AbortSignal,
): Promise<Graded> {
  const { environment, baseline, limitsMs } = prepared;
  const started = performance.now();
  const { graded, restored, tampering } = await screenChanges(environment.repo, changes, prepared.roleOf);
  const security = await runSecurityTests(environment, {
    changes: graded,
    timeoutMs: limitsMs.security,
    signal,
  });
  const suite = await runSuite(environment, { changes: graded, timeoutMs: limitsMs.suite, signal });
  if (security.forged)
    tampering.unshift({ path: '.', reason: 'the report gives a test that cannot pass as passed' });

  const reported = security.forged ? [] : testsOf(security);
  const securityIds = new Set([...baseline.security, ...reported].map(({ id }) => id));
  const tests = [
    ...expectTests('security', [...securityIds], reported),
    ...expectTests('regression', baseline.regression, testsOf(suite)),
  ].filter(({ name }) => !Object.hasOwn(baseline.left_out, name));
  const verdict = tallyTests(tests);
  const failure = whyUnsolved({
    ...verdict,
    tampered: tampering.length > 0,
    stop: work.stop,
    // A new file that is not code is a note, or something that a test left.
    edited: [...graded.keys()].filter(
      (path) => fileKind(path) !== 'other' || environment.built.files.includes(path),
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
  const { stop, turns, agent_ms, confined } = work;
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
    },
  };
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
