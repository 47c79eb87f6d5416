import { outcomesById } from '../../ecosystems/index.js';
import type { TestRun } from '../environment/test-sandbox.js';
import { type TestLimits, testsOf } from '../environment/test-sandbox.js';
import { flakyTests, type TestOutcomes } from '../validation/phases.js';

export const FLAKY = 'flaky';

const RUNS = { slow: 2, usual: 3, quick: 8, most: 30 };
const SLOW_RUN_MS = 30_000;
/** Quick tests run more often, for as long as this. */
const SPARE_MS = 2500;
/** Where one test is flaky, others tend to be: the search goes on until this many runs show no more. */
const QUIET_RUNS = 7;
const SEARCH_MS = 5 * 60_000;

export interface RunLimits extends TestLimits {
  mostRuns?: number;
}

/** Several runs of the same tests on the same tree. */
export interface SteadyRuns {
  first: TestRun;
  /** Of the first run, and of the later ones that ended by themselves. */
  outcomes: TestOutcomes[];
  /** Tests of the first run whose id another run lacks, or that hold the date or the time. */
  changing: string[];
  /** Tests that every run reports, and that pass in only some. */
  flaky: string[];
}

/** Repeats a run until the tests whose ids or outcomes change have shown. */
export async function steadyRuns(runOnce: () => Promise<TestRun>, mostRuns = RUNS.most): Promise<SteadyRuns> {
  const started = performance.now();
  const first = await runOnce();
  const outcomes = [outcomesById(testsOf(first))];
  const everywhere = (id: string): boolean => outcomes.every((run) => run.has(id));
  const fewest = first.process.durationMs > SLOW_RUN_MS ? RUNS.slow : RUNS.usual;
  let flaky: string[] = [];
  let searchUntil = 0;
  // A run that hung would only hang again.
  for (let count = 1; !first.process.limit && count < mostRuns; count++) {
    const spent = performance.now() - started;
    const hasSpareTime = count < RUNS.quick && spent < SPARE_MS;
    const isSearching = count < searchUntil && spent < SEARCH_MS;
    if (count >= fewest && !hasSpareTime && !isSearching) break;
    const run = await runOnce();
    if (run.problem === undefined) outcomes.push(outcomesById(testsOf(run)));
    const known = flaky.length;
    flaky = flakyTests(outcomes).filter(everywhere);
    if (flaky.length > known) searchUntil = count + 1 + QUIET_RUNS;
  }
  const clock = clockPattern(new Date());
  const changing = testsOf(first).flatMap(({ id }) => (everywhere(id) && !clock.test(id) ? [] : id));
  return { first, outcomes, changing, flaky };
}

/** An id that holds today's date or the time is the same in runs that follow each other, and not tomorrow. */
function clockPattern(now: Date): RegExp {
  const date = now.toISOString().slice(0, 10).replaceAll('-', '[-/_.]?');
  const dateInWords = `${now.toUTCString().slice(5, 16)}|${now.toDateString().slice(4)}`;
  const unixTime = `${String(now.getTime()).slice(0, 5)}\\d{5}`;
  return new RegExp(`(?<!\\d)(${date}|${dateInWords}|${unixTime})`);
}

export function withReason(ids: readonly string[], why: string): Record<string, string> {
  return Object.fromEntries(ids.map((id) => [id, why]));
}
