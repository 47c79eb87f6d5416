import { posix } from 'node:path';
import { languageOf } from '../../code/index.js';
import { isWholeScript, missingNames, passes, type TestResult } from '../../ecosystems/index.js';
import { lastLines } from '../environment/run-setup.js';
import { runTests, type TestRun, testsOf } from '../environment/test-sandbox.js';
import type { PreparedTask } from '../grading/prepared-task.js';
import { hiddenTestChanges } from '../grading/run-security-tests.js';
import { type Changes, NO_CHANGES } from '../patches/changes.js';
import { carriedPatches } from '../tasks/carried-patches.js';
import { withText } from './mutate-fix.js';

/** A new file of tests, by its path in the repository. */
export interface Proposal {
  path: string;
  code: string;
}

export interface Judgement {
  kept: string[];
  /** Why each other test is not kept, or why none ran. */
  reasons: string[];
}

const MAX_MESSAGE = 1500;
const RUNS = 2;

/** Why a file may not be added under this path. Nothing if it may. */
export async function whyNotAPlace(
  { environment, roleOf }: PreparedTask,
  path: string,
): Promise<string | undefined> {
  if (!/^[\w@][\w@./-]*$/.test(path) || posix.normalize(path) !== path)
    return 'Give a plain path inside the repository.';
  const taken = [...environment.built.files, ...(await hiddenTestChanges(environment)).keys()];
  if (taken.includes(path)) return `${path} is there already. Choose a new file.`;
  if (roleOf(path) === 'test' && languageOf(path)) return undefined;
  return `${path} is not named and placed like the project's tests.`;
}

/** A test is kept only if it fails before the fix, and passes with the fix and with each right patch. */
export async function judgeProposal(
  prepared: PreparedTask,
  fix: Changes,
  { path, code }: Proposal,
  earlier: readonly Proposal[],
  signal?: AbortSignal,
): Promise<Judgement> {
  const { environment, limitsMs } = prepared;
  const { runner } = environment.task;
  // In Go, two files that each load may clash.
  let hidden = await hiddenTestChanges(environment);
  for (const other of earlier) hidden = withText(hidden, other.path, other.code);
  const withFile = withText(hidden, path, code);
  const run = (source: Changes, tests: Changes, args: string[]): Promise<TestRun> =>
    runTests(environment, {
      changes: new Map([...source, ...tests]),
      args,
      timeoutMs: limitsMs.suite,
      signal,
    });

  // Not every runner can be given a file. For those, the file's tests are the ones that the suite gains.
  let found = await run(fix, withFile, runner.select([path], [path]));
  let own = testsOf(found).filter(({ id }) => id.startsWith(`${path}::`));
  if (own.length === 0) {
    const known = new Set(testsOf(await run(fix, hidden, [])).map(({ id }) => id));
    found = await run(fix, withFile, []);
    own = testsOf(found).filter(({ id }) => !known.has(id) && !isWholeScript(id));
  }
  if (own.length === 0) {
    const cause = found.report?.loadErrors[0]?.message ?? lastLines(found.process);
    return { kept: [], reasons: [`No test of the file runs with the fix:\n${cause.slice(-MAX_MESSAGE)}`] };
  }

  let kept = own.map(({ id }) => id);
  const reasons: string[] = [];
  async function demand(
    source: Changes,
    objection: (test?: TestResult) => string | undefined,
  ): Promise<void> {
    if (kept.length === 0) return;
    const tests = testsOf(await run(source, withFile, runner.select(kept, [path])));
    const objections = kept.map((id) => ({ id, why: objection(tests.find((test) => test.id === id)) }));
    reasons.push(...objections.flatMap(({ id, why }) => (why ? `${id} ${why}` : [])));
    kept = objections.flatMap(({ id, why }) => (why ? [] : id));
  }
  for (let count = 0; count < RUNS; count++) {
    await demand(fix, mustPass('the fix'));
    await demand(NO_CHANGES, mustShowFault);
  }
  for (const { changes } of await carriedPatches(environment, 'right'))
    await demand(changes, mustPass('another right fix'));
  return { kept, reasons };
}

function mustPass(tree: string): (test?: TestResult) => string | undefined {
  return (test) =>
    passes(test?.outcome)
      ? undefined
      : `does not pass with ${tree}: ${test?.message?.slice(-MAX_MESSAGE) ?? ''}`;
}

function mustShowFault(test?: TestResult): string | undefined {
  if (passes(test?.outcome)) return 'passes before the fix too';
  if (test?.outcome !== 'failed') return 'does not run to a failure before the fix';
  const [name] = missingNames(test.message ?? '');
  return name && `fails before the fix only for want of the name ${name}`;
}
