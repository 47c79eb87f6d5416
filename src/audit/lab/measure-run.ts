import { type Counts, MEASURINGS, REPORTS } from '../../ecosystems/index.js';
import { sha256 } from '../../host/index.js';
import type { Coverage, Run } from '../model/attempt.js';
import type { ComposedTree, Placement } from '../source/compose-tree.js';
import type { Build } from './build-tree.js';
import { findingsOf, type TreeView } from './findings.js';
import { coverageEnvironment, type Experiment, runEnvironment, underOracle } from './instrumentation.js';
import { placeRunInputs } from './run-inputs.js';
import type { Shell, Workbench } from './workbench.js';

export interface Subject {
  build: Build;
  tree: ComposedTree;
  view: TreeView;
}

export interface Measured extends Omit<Run, 'variant' | 'input' | 'log'> {
  logText: string;
  /** What `collect` printed. */
  collected?: string;
  /** Why the run showed nothing of the code, if it did not. */
  unobserved?: string;
}

export interface RunOptions {
  command: string;
  /** Reading coverage takes longer than most runs, so repeats go without. */
  traced: boolean;
  timeoutSeconds?: number;
  /** A command to run afterwards in the same sandbox. */
  collect?: string;
}

const MAX_LOG_BYTES = 16 * 2 ** 20;
/** Of a run that never ends, the log keeps this much. */
const RUNAWAY_LOG_CHARACTERS = 64 * 2 ** 10;
const READING = { timeoutMs: 300_000, maxOutputBytes: 256 * 2 ** 20, env: { VULNTRIAL_REPORTS: REPORTS } };

/** The share of its time after which a program that can say where it stands does so. */
const LAST_LOOK = 0.75;

/** Naming a report's frames takes seconds on a busy machine. */
const REPORTING_SECONDS = 60;

/** Runs one command on a copy of a build, and reads what the oracles and coverage left behind. */
export async function measureRun(
  bench: Workbench,
  plan: Experiment,
  subject: Subject,
  options: RunOptions,
): Promise<Measured> {
  const measured = await measureOnce(bench, plan, subject, options);
  const cutWhileReporting =
    measured.limit === 'time' &&
    measured.findings.some(({ oracle, frames }) => oracle !== 'hang' && frames.length === 0);
  const timeoutSeconds = (options.timeoutSeconds ?? plan.timeout_seconds) + REPORTING_SECONDS;
  return cutWhileReporting ? measureOnce(bench, plan, subject, { ...options, timeoutSeconds }) : measured;
}

function measureOnce(
  bench: Workbench,
  plan: Experiment,
  { build, tree, view }: Subject,
  options: RunOptions,
): Promise<Measured> {
  const memoryBytes = plan.oracle.type === 'resource' ? plan.oracle.memory_mb * 2 ** 20 : undefined;
  return bench.inSandbox({ build: build.dir, mode: 'overlay', memoryBytes }, async (shell) => {
    await shell(`rm -rf ${REPORTS} && mkdir ${REPORTS}`, READING);
    if (!bench.sharesSource) await placeRunInputs(shell, tree);
    const timeoutMs = (options.timeoutSeconds ?? plan.timeout_seconds) * 1000;
    const result = await shell(underOracle(plan, options.command), {
      timeoutMs,
      maxOutputBytes: MAX_LOG_BYTES,
      env: {
        VULNTRIAL_DEADLINE: new Date(Date.now() + timeoutMs * LAST_LOOK).toISOString(),
        ...runEnvironment(plan, { traced: true }),
        ...coverageEnvironment(tree.placements.map(({ file }) => file)),
      },
    });
    const reports = (await shell(`cat ${REPORTS}/report.*`, { ...READING, maxOutputBytes: MAX_LOG_BYTES }))
      .stdout;
    const kept = (text: string): string => (result.limit ? text.slice(0, RUNAWAY_LOG_CHARACTERS) : text);
    const ending = `exit code ${result.exitCode}${result.limit ? `, at the ${result.limit} limit` : ''}`;
    const sections = { stdout: kept(result.stdout), stderr: kept(result.stderr), reports };
    const body = Object.entries(sections).map(([name, text]) =>
      text ? `--- ${name}\n${text.replace(/\n?$/, '\n')}` : '',
    );
    const [unobserved] = tree.placements.flatMap(
      ({ file }) => bench.measuringOf(file)?.guest?.unobservedBecause(reports) ?? [],
    );
    return {
      ...(unobserved && { unobserved }),
      exit_code: result.exitCode,
      limit: result.limit ?? null,
      duration_ms: Math.round(result.durationMs),
      logText: `$ ${options.command}\n${body.join('')}[${ending}]\n`,
      log_complete:
        !result.truncated && sections.stdout === result.stdout && sections.stderr === result.stderr,
      stdout_sha256: sha256(result.stdout),
      injected:
        plan.injection !== undefined && (result.stdout + result.stderr).includes(plan.injection.marker),
      findings: findingsOf(result, reports, plan.oracle, view),
      ...(options.traced ? await readCoverage(bench, shell, tree) : { coverage: null, binaries: {} }),
      ...(options.collect && { collected: (await shell(options.collect, READING)).stdout }),
    };
  });
}

async function readCoverage(
  bench: Workbench,
  shell: Shell,
  tree: ComposedTree,
): Promise<Pick<Run, 'coverage' | 'binaries' | 'system_libraries'>> {
  const coverage: Record<string, Coverage> = {};
  let printed = '';
  for (const measuring of MEASURINGS) {
    const placements = tree.placements.filter(({ file }) => bench.measuringOf(file) === measuring);
    if (placements.length === 0) continue;
    const files = new Set(placements.map(({ file }) => file));
    const { exitCode, stdout, stderr, limit } = await shell(measuring.coverage.print, READING, ...files);
    if (limit)
      throw new Error(`reading coverage met the ${limit} limit (exit code ${exitCode}): ${stderr.trim()}`);
    // Only a build makes programs, whose digests and libraries are printed with the records.
    if (measuring.building) printed += stdout;
    for (const placement of placements) {
      const text = tree.files.get(placement.file)?.content.toString() ?? '';
      const counts = await measuring.coverage.count(stdout, placement, text);
      // A function that the fix moved can stand at two paths, and the copy that ran is the one that counts.
      if (counts && counts.calls >= (coverage[placement.id]?.calls ?? 0))
        coverage[placement.id] = inUpstreamLines(counts, placement);
    }
  }

  const digests = [...printed.matchAll(/^([\da-f]{64}) {2}(.*)$/gm)];
  const binaries = digests.map(([, digest, path]) => [path, digest]);
  const libraries = new Set(printed.match(/(?<=^LIBRARY:).*/gm));
  return { coverage, binaries: Object.fromEntries(binaries), system_libraries: [...libraries].sort() };
}

function inUpstreamLines({ calls, lines, branches }: Counts, { version, shift }: Placement): Coverage {
  return {
    version,
    calls,
    lines: Object.fromEntries(Object.entries(lines).map(([line, hits]) => [Number(line) + shift, hits])),
    branches: branches.map((branch) => ({ ...branch, line: branch.line + shift })),
  };
}
