import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { packagePath } from '../../host/index.js';
import { type FileToScan, type Job, type JobResults, MOST_BYTES, runJob } from './scan-job.js';
import type { Vocabulary } from './vocabulary.js';

const MOST_THREADS = 4;
/** Less than one batch is done sooner than a thread starts. */
const BATCH_BYTES = 2 * 1024 * 1024;

/** Runs jobs on worker threads, which start when first needed and never keep the process alive. */
export class ScanPool {
  private readonly limit = pLimit(Math.min(availableParallelism(), MOST_THREADS));
  private readonly idle: Worker[] = [];

  constructor(private readonly vocabulary: Vocabulary) {}

  async run<Type extends keyof JobResults>(
    type: Type,
    files: readonly (FileToScan & { size: number })[],
  ): Promise<JobResults[Type][]> {
    const batches: FileToScan[][] = [];
    let room = 0;
    for (const { location, dialect, size } of files) {
      if (room <= 0) {
        batches.push([]);
        room = BATCH_BYTES;
      }
      batches.at(-1)?.push({ location, dialect });
      room -= Math.min(size, MOST_BYTES);
    }
    if (batches.length <= 1) return runJob({ type, files: batches[0] ?? [] }, this.vocabulary);
    return (
      await this.limit.map(batches, (batch) => this.onThread({ type, files: batch }))
    ).flat() as JobResults[Type][];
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
