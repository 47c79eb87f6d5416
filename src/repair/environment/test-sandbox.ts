import { mkdir, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { TestReport } from '../../ecosystems/index.js';
import { parseTestReport, passes, REPORT_VARIABLES, type TestResult, TOOLS } from '../../ecosystems/index.js';
import { errorMessage } from '../../errors/index.js';
import { readText, removeTree, withTempDir } from '../../host/index.js';
import type { ExecResult, Mount, OverlayChange, Sandbox } from '../../sandbox/index.js';
import { type Changes, isRegularFile, kindAt, listTree, writeEntries } from '../patches/changes.js';
import { type Environment, REPO, TASK_ROOT } from './environment.js';
import { programsForTests } from './hidden-packages.js';
import { assetsMount, lastLines, MAX_OUTPUT_BYTES } from './run-setup.js';
import { staleReports } from './stale-reports.js';
import { TEST_PATH, TEST_VARIABLES } from './task-layout.js';

const STAGE_TIMEOUT_MS = 10 * 60_000;
const MAX_REPORT_BYTES = 256 * 2 ** 20;
const REPORT = 'report.json';

export interface TestRun {
  /** Left out when none was written, or it cannot be read. It may be partial if `problem` is set. */
  report?: TestReport;
  /** Why the run has no whole report. */
  problem?: string;
  process: ExecResult;
}

/** The tests of a run that ended by itself. One that hung or crashed has none. */
export function testsOf({ report, problem }: TestRun): TestResult[] {
  return problem === undefined ? (report?.tests ?? []) : [];
}

export function hungOrCrashed({ process }: TestRun): boolean {
  return process.limit !== undefined || process.exitCode > 128;
}

export function passedIn(run: TestRun): string[] {
  return testsOf(run).flatMap(({ id, outcome }) => (passes(outcome) ? id : []));
}

export interface TestCommand {
  /** A shell command that writes `$REPORT`. Left out: the task's runner. */
  command?: string;
  /** With none, the project's own suite runs. */
  args?: readonly string[];
  cwd?: string;
  timeoutMs: number;
}

export interface TestSandbox {
  /** Whatever the command does, only the sandbox's own failure rejects. */
  run(request: TestCommand): Promise<TestRun>;
  /** What differs from the built tree by now, with paths from `repo/`. */
  changes(): Promise<OverlayChange[]>;
}

export interface Staging {
  changes: Changes;
  /** For the security tests alone: writes files beside `repo/`, and brings back the rest of what set-up left. */
  addTaskFiles?(dir: string): Promise<void>;
  signal?: AbortSignal;
}

export type TestRequest = Staging & TestCommand;
export type TestLimits = Pick<TestRequest, 'timeoutMs' | 'signal'>;

/** One run in a fresh sandbox: of the project's own suite, unless the request says otherwise. */
export function runTests(environment: Environment, request: TestRequest): Promise<TestRun> {
  const run = (): Promise<TestRun> =>
    withTestSandbox(environment, request, (sandbox) => sandbox.run(request));
  return environment.keptRuns ? environment.keptRuns(environment, request, run) : run();
}

/** A fresh sandbox with no network: an overlay of the built tree, with the changes laid over it. */
export function withTestSandbox<Result>(
  environment: Environment,
  { changes, addTaskFiles, signal }: Staging,
  use: (sandbox: TestSandbox) => Promise<Result>,
): Promise<Result> {
  const { runner } = environment.task;
  return withTempDir(async (dir) => {
    const [stage, out] = [join(dir, 'stage'), join(dir, 'out')];
    await mkdir(out);
    await writeEntries(join(stage, 'files', REPO), changes);
    await writeFile(join(stage, 'remove'), [...changes.keys()].map((path) => `${REPO}/${path}\0`).join(''));
    const reports = await staleReports(environment, changes);
    await writeFile(join(stage, 'reports'), reports.map((path) => `${path}\0`).join(''));
    await addTaskFiles?.(join(stage, 'files'));
    const extras: Mount = { source: environment.extras, target: '/extras', mode: 'read-only' };
    const sandbox = await environment.backend.open({
      mounts: [
        { source: environment.tree, target: TASK_ROOT, mode: 'overlay' },
        { source: stage, target: '/stage', mode: 'read-only' },
        { source: out, target: '/out', mode: 'writable' },
        assetsMount(),
        ...(addTaskFiles ? [extras] : []),
      ],
      workdir: TASK_ROOT,
      env: { ...TEST_VARIABLES, ...REPORT_VARIABLES },
      ...(await programsForTests(environment)),
      image: environment.built.image,
    });
    try {
      const staged = await sandbox.exec({
        command: ['sh', `${TOOLS}/stage.sh`],
        timeoutMs: STAGE_TIMEOUT_MS,
        signal,
      });
      if (staged.exitCode !== 0)
        throw new Error(`the changes could not be put into the sandbox: ${lastLines(staged)}`);
      return await use({
        async run({ command = runner.command, args = [], cwd = REPO, timeoutMs }) {
          await removeTree(join(out, REPORT));
          const script = `export PATH=${TEST_PATH}:$PATH; exec 2>&1; ${command}`;
          const process = await sandbox.exec({
            command: ['bash', '-c', script, 'tests', ...(args.length > 0 ? args : runner.suite)],
            cwd,
            env: { REPORT: `/out/${REPORT}` },
            timeoutMs,
            maxOutputBytes: MAX_OUTPUT_BYTES,
            signal,
          });
          // Whatever the report says, code that floods the disk has not passed.
          if (process.limit === 'writes')
            return { process, problem: 'the tests passed their limit on writes' };
          const read = await readReport(out);
          const limit =
            process.limit === 'time' ? `time limit of ${timeoutMs / 1000} s` : `${process.limit} limit`;
          return { process, ...read, ...(process.limit && { problem: `the tests passed their ${limit}` }) };
        },
        changes: async () =>
          (await changesInRepo(sandbox)).filter(({ path }) => !reports.includes(`${REPO}/${path}`)),
      });
    } finally {
      await sandbox.close();
    }
  });
}

/** What a sandbox changed under `repo/`, with paths from there. */
export async function changesInRepo(sandbox: Sandbox): Promise<OverlayChange[]> {
  return (await sandbox.changes(TASK_ROOT))
    .filter(({ path }) => path.startsWith(`${REPO}/`))
    .map((change) => ({ ...change, path: change.path.slice(REPO.length + 1) }));
}

/** The report is a file, or a folder of them. The tests could have left a link or a pipe there. */
async function readReport(out: string): Promise<Pick<TestRun, 'report' | 'problem'>> {
  try {
    const inFolder = (await kindAt(out, REPORT)) === 'folder' ? await listTree(join(out, REPORT)) : undefined;
    const texts: string[] = [];
    let bytes = 0;
    const parts = inFolder?.filter((name) => /\.(xml|tap|json)$/.test(name));
    for (const path of parts?.map((name) => `${REPORT}/${name}`) ?? [REPORT]) {
      if (!(await isRegularFile(out, path))) continue;
      texts.push(await readText(join(out, path), MAX_REPORT_BYTES - bytes));
      bytes += (await stat(join(out, path))).size;
    }
    return bytes > 0 ? { report: parseTestReport(...texts) } : { problem: 'the tests wrote no report' };
  } catch (error) {
    return { problem: `the tests' report cannot be read: ${errorMessage(error).slice(0, 300)}` };
  }
}
