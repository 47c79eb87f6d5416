import type { CrashReport } from './measuring.js';

type Frame = CrashReport['frames'][number];

/** A thread, as it stood shortly before the time limit. */
export interface ThreadState {
  /** Those in the tree, innermost first. */
  frames: Frame[];
  running: boolean;
  runsTest: boolean;
}

/**
 * A test that waits for what only the fixed side does has failed as an assertion does. The hang is the
 * project's only if its code is running, or if it keeps a test from going on. Otherwise this places it in the test.
 */
export function idleTest(threads: ThreadState[], isTest: (frame: Frame) => boolean): CrashReport[] {
  const inProject = threads.some(({ frames, running, runsTest }) => {
    const [site] = frames;
    return (running && !frames.every(isTest)) || (runsTest && site && !isTest(site));
  });
  const waiting = threads.flatMap(({ frames }) => frames[0] ?? []).find(isTest);
  return waiting && !inProject ? [waitedAt(waiting)] : [];
}

export function waitedAt(site: Frame): CrashReport {
  return {
    oracle: 'hang',
    kind: 'time-limit',
    summary: 'The test waited until the time limit',
    frames: [site],
  };
}
