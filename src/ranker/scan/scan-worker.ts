import { parentPort, workerData } from 'node:worker_threads';
import { type Job, runJob } from './scan-job.js';
import type { Vocabulary } from './vocabulary.js';

// A failure is left uncaught: it ends the thread and reaches the pool as an `error` event.
parentPort?.on('message', (job: Job) => parentPort?.postMessage(runJob(job, workerData as Vocabulary)));
