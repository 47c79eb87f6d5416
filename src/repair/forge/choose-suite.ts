import type { ProjectSetup } from '../../ecosystems/index.js';
import { sum } from '../../stats/index.js';
import type { Environment } from '../environment/environment.js';
import { passedIn, runTests, type TestLimits, type TestRun } from '../environment/test-sandbox.js';
import { type Changes, NO_CHANGES, textAt } from '../patches/changes.js';
import { reachingTests } from './reaching-tests.js';

/** A suite that takes longer is narrowed. */
const WHOLE_SUITE_MS = 60_000;
/** What the narrowed suite is meant to take. */
const BUDGET_MS = 15_000;
const MAX_NEAREST = 8;
/** If the nearest files are this share of the suite, a run of them alone would tell little and cost as much. */
const MOST_OF_SUITE = 0.75;

export interface SuiteChoice {
  /** For `tests` of meta.json. */
  settings: { args?: string[]; narrowed?: string };
  /** Of those tests, on the untouched tree. */
  run: TestRun;
}

export interface SuiteRequest extends TestLimits {
  setup: ProjectSetup;
  fix: Changes;
  tests: Changes;
  /** What a run of a few tests takes, which is mostly the runner's start. */
  startMs: number;
}

/**
 * The regression tests: the whole suite if it takes under a minute, or else those that reach the changed
 * files. The nearest files run first, and their time and size tell what more will fit.
 */
export async function chooseSuite(environment: Environment, request: SuiteRequest): Promise<SuiteChoice> {
  const { setup, fix, tests, startMs, signal } = request;
  const runWith = (args: string[] | undefined, timeoutMs: number): Promise<TestRun> =>
    runTests(environment, {
      changes: NO_CHANGES,
      args,
      timeoutMs: Math.min(timeoutMs, request.timeoutMs),
      signal,
    });
  const whole = async (timeoutMs: number): Promise<SuiteChoice> => ({
    settings: { args: setup.tests.args },
    run: await runWith(setup.tests.args, timeoutMs),
  });
  const { suite } = setup;
  const files = suite?.files.filter((path) => tests.get(path) !== null) ?? [];
  if (!suite || files.length === 0) return whole(request.timeoutMs);

  const read = (path: string): Promise<string> => textAt(environment.repo, path);
  const sizes = new Map(
    await Promise.all(files.map(async (path) => [path, (await read(path)).length] as const)),
  );
  const sizeOf = (paths: readonly string[]): number => sum(paths.map((path) => sizes.get(path) ?? 0));
  const bySize = (paths: string[]): string[] => paths.toSorted((a, b) => sizeOf([a]) - sizeOf([b]));
  const { nearest, further } = await reachingTests({
    files,
    sources: [...fix.keys()],
    touched: [...tests.keys()],
    read,
  });
  // A project that compiles has that time on top of its tests'.
  const limitMs = Math.max(WHOLE_SUITE_MS, 3 * startMs);
  const narrowed = (cause: string, count: number): string =>
    `${cause}, so the regression tests are ${count} ${count === 1 ? 'file' : 'files'} of tests near the changed code`;
  let cause = suite.isPartial ? 'the project is large' : 'the whole suite would take over a minute';
  const part = async (
    paths: string[],
    timeoutMs: number = limitMs,
  ): Promise<SuiteChoice & { paths: string[] }> => {
    const args = suite.argsFor(paths);
    return { paths, settings: { args }, run: await runWith(args, timeoutMs) };
  };
  const isUsable = ({ run }: SuiteChoice): boolean => passedIn(run).length > 0;
  let mayBeWhole = !suite.isPartial;
  const wholeIf = async (isLikely: boolean): Promise<SuiteChoice | undefined> => {
    if (!mayBeWhole || !isLikely) return undefined;
    const all = await whole(WHOLE_SUITE_MS);
    if (isUsable(all)) return all;
    mayBeWhole = false;
    cause = all.run.process.limit ? 'the whole suite takes over a minute' : 'the whole suite does not run';
    return undefined;
  };

  const ranked = [...bySize(nearest), ...further];
  const start =
    nearest.length > 0
      ? ranked.slice(0, Math.min(nearest.length, MAX_NEAREST))
      : [...further, ...files].slice(0, 3);
  const near = await wholeIf(sizeOf([...new Set(start)]) >= MOST_OF_SUITE * sizeOf(files));
  if (near) return near;
  let best = await part([...new Set(start)]);
  // A file that is too slow, or that takes the runner down, is most often among the larger ones.
  while (best.run.problem !== undefined && best.paths.length > 1)
    best = await part(bySize(best.paths).slice(0, Math.ceil(best.paths.length / 3)));
  if (best.run.problem !== undefined) {
    const other = bySize([...ranked, ...files].filter((path) => !start.includes(path))).slice(0, 1);
    const last = other.length > 0 ? await part(other) : undefined;
    if (!last || !isUsable(last)) return whole(request.timeoutMs);
    best = last;
  }

  const estimate = (paths: readonly string[]): number => {
    const { durationMs } = best.run.process;
    const ownMs = Math.max(durationMs - startMs, durationMs / 5);
    return durationMs + (ownMs * (sizeOf(paths) - sizeOf(best.paths))) / Math.max(1, sizeOf(best.paths));
  };
  // A guess from a few files is rough, and a wrong one costs a minute, so more files run before a suite that seems long.
  const short = await wholeIf(estimate(files) <= BUDGET_MS);
  if (short) return short;
  const wider = [...best.paths];
  for (const path of ranked)
    if (!wider.includes(path) && estimate([...wider, path]) <= BUDGET_MS) wider.push(path);
  const next = wider.length > best.paths.length ? await part(wider, 2 * BUDGET_MS) : best;
  if (isUsable(next)) best = next;
  const all = await wholeIf(!next.run.process.limit && estimate(files) <= WHOLE_SUITE_MS);
  if (all) return all;
  const isAll = !suite.isPartial && best.paths.length === suite.files.length;
  return {
    run: best.run,
    settings: { ...best.settings, narrowed: isAll ? undefined : narrowed(cause, best.paths.length) },
  };
}
