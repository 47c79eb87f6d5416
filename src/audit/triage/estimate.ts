import type { SnapshotFile } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import { counted } from '../../host/index.js';
import { readRun } from '../../runs/index.js';
import { mean, sum } from '../../stats/index.js';
import { listingDigest, partsOf } from '../evidence/tree-parts.js';
import { auditTrack } from '../track.js';

/** From docs/measurements.md. The figures for disk below it are round assumptions. */
const MEASURED_PACE: Pace = {
  secondsEach: 106,
  basis: 'the mean of `static` on 13 commits of 6 C projects, on 2 busy cores',
};
const PACKED_SHARE = 0.25;
const LOG_BYTES_PER_LABEL = 200_000;
/** Each changed file is kept for both sides, and again in a few hybrids. */
const COPIES_OF_CHANGED_FILES = 4;

/** Of a tree with more parts than this, one part in 16 is counted, which keeps a kernel's campaign in memory. */
const MOST_PARTS_COUNTED = 4000;

export interface Pace {
  secondsEach: number;
  basis: string;
}

export interface Estimate {
  /** The commits that have something to run. */
  commits: number;
  /** With one worker. */
  seconds: number;
  /** What the output folder keeps. */
  disk_bytes: number;
  /** A running commit has a copy of its tree for each side and hybrid, with what the build adds. */
  largest_tree_bytes: number;
  basis: { time: string; disk: string };
}

/** The mean time of a commit that ran in the audit `dir`, or else the published one. */
export async function paceOf(dir: string | undefined): Promise<Pace> {
  if (dir === undefined) return MEASURED_PACE;
  const { trials } = await readRun(dir, auditTrack);
  const times = trials.flatMap((trial) =>
    trial.status === 'scored' && trial.result.attempts > 0
      ? Math.max(trial.duration_ms, trial.result.harness_ms) / 1000
      : [],
  );
  if (times.length === 0)
    throw new InputError(
      `${dir} has no commit on which anything ran. Name an audit that has, or leave it out.`,
    );
  return { secondsEach: mean(times), basis: `the mean of ${counted(times.length, 'commit')} in ${dir}` };
}

/** Adds up what the commits of a campaign would take, with common source counted once. */
export class Estimator {
  private readonly parts = new Set<string>();
  private sourceBytes = 0;
  private packageBytes = 0;
  private largestTreeBytes = 0;
  private commits = 0;

  add(
    tree: readonly SnapshotFile[],
    { labels, changedBytes }: { labels: number; changedBytes: number },
  ): void {
    const parts = partsOf(tree);
    const sampled = parts.length > MOST_PARTS_COUNTED;
    for (const part of parts) {
      const digest = listingDigest(part);
      if (this.parts.has(digest) || (sampled && !digest.startsWith('0'))) continue;
      this.parts.add(digest);
      this.sourceBytes += bytesOf(part) * (sampled ? 16 : 1);
    }
    this.packageBytes += labels * LOG_BYTES_PER_LABEL + changedBytes * COPIES_OF_CHANGED_FILES;
    this.largestTreeBytes = Math.max(this.largestTreeBytes, bytesOf(tree));
    this.commits += 1;
  }

  estimate({ secondsEach, basis }: Pace): Estimate {
    return {
      commits: this.commits,
      seconds: Math.round(this.commits * secondsEach),
      disk_bytes: Math.round(this.sourceBytes * PACKED_SHARE + this.packageBytes),
      largest_tree_bytes: this.largestTreeBytes,
      basis: {
        time: `${Math.round(secondsEach)} s for each commit that can run, which is ${basis}`,
        disk: `the trees' distinct parts packed to ${PACKED_SHARE * 100}%, ${COPIES_OF_CHANGED_FILES} copies of each changed file, and ${LOG_BYTES_PER_LABEL / 1000} kB of logs for each label`,
      },
    };
  }
}

function bytesOf(files: readonly SnapshotFile[]): number {
  return sum(files.map(({ size }) => size));
}
