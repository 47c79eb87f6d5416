import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { packagePath } from '../../host/index.js';
import type { Candidate } from '../candidates.js';
import type { Tree } from '../types.js';
import { type FileToScan, type Job, type JobResults, MOST_BYTES, runJob } from './scan-job.js';
import type { Vocabulary } from './vocabulary.js';

const MOST_THREADS = 4;
/** Less than one batch is done sooner than a thread starts. */
const BATCH_BYTES = 2 * 1024 * 1024;

/** Runs jobs on worker threads, which start when first needed and never keep the process alive. */
export class ScanPool {
  private readonly scanning = pLimit(Math.min(availableParallelism(), MOST_THREADS));
  /** Where the caller reads the files, it needs a core itself. */
  private readonly scanningBeside = pLimit(Math.min(availableParallelism() - 1 || 1, MOST_THREADS));
  /** Each thread's next batch is read while it works. */
  private readonly reading = pLimit(2 * this.scanning.concurrency);
  private readonly idle: Worker[] = [];
  private hasThreads = false;

  constructor(private readonly vocabulary: Vocabulary) {}

  async run<Type extends keyof JobResults>(
    type: Type,
    tree: Tree,
    files: readonly Candidate[],
  ): Promise<JobResults[Type][]> {
    const batches: Candidate[][] = [];
    let room = 0;
    for (const file of files) {
      if (room <= 0) {
        batches.push([]);
        room = BATCH_BYTES;
      }
      batches.at(-1)?.push(file);
      room -= Math.min(file.size, MOST_BYTES);
    }
    // A thread that has begun has compiled the scanner, which costs more than a batch.
    this.hasThreads ||= batches.length > 1;
    const limit = 'dir' in tree ? this.scanning : this.scanningBeside;
    const results = await this.reading.map(batches, async (batch) => {
      const job = { type, files: await filesToScan(tree, batch) };
      return this.hasThreads ? limit(() => this.onThread(job)) : runJob(job, this.vocabulary);
    });
    return results.flat() as JobResults[Type][];
  }

  private async onThread<Type extends keyof JobResults>(job: Job<Type>): Promise<JobResults[Type][]> {
    const worker =
      this.idle.pop() ??
      new Worker(packagePath('dist/ranker/scan/scan-worker.js'), {
        workerData: this.vocabulary,
        execArgv: [],
      });
    worker.ref();
    worker.postMessage(job);
    const [results] = await once(worker, 'message');
    worker.unref();
    this.idle.push(worker);
    return results;
  }

  async close(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((worker) => worker.terminate()));
  }
}

async function filesToScan(tree: Tree, files: Candidate[]): Promise<FileToScan[]> {
  if ('dir' in tree) return files.map(({ path, dialect }) => ({ content: join(tree.dir, path), dialect }));
  return Promise.all(
    files.map(async ({ path, dialect }) => ({
      content: (await tree.read(path)).subarray(0, MOST_BYTES),
      dialect,
    })),
  );
}
