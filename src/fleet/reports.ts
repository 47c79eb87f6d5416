import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { traceEventSchema } from '../agents/index.js';
import { errorMessage } from '../errors/index.js';
import { makeTempDir, parseJson, parseWith, removeTree } from '../host/index.js';
import { type Attempt, failedAttempt, failure } from '../runs/attempt.js';
import { type Report, reportSchema } from './messages.js';
import { BlobStore } from './store/blob-store.js';
import type { Store } from './store/store.js';

/** Puts an attempt's trace and artifacts in the store. Never rejects: a failure to do so is the outcome. */
export async function sendAttempt(
  store: Store,
  { events, artifactsDir, ...rest }: Attempt<unknown>,
): Promise<Report> {
  const blobs = new BlobStore(store, `results/${randomUUID()}-`);
  try {
    const trace = await blobs.send([Buffer.from(JSON.stringify(events))]);
    const artifacts = artifactsDir === undefined ? undefined : await blobs.sendFolder(artifactsDir);
    return { ...rest, trace, artifacts };
  } catch (error) {
    const message = `cannot send the trial to ${store.name}: ${errorMessage(error)}`;
    return { ...rest, outcome: failure(error, message) };
  }
}

/** Reads what `sendAttempt` stored, and never rejects either. A result counts only with its whole trace and evidence. */
export async function receiveAttempt<Result>(
  store: Store,
  sent: unknown,
  resultSchema: z.ZodType<Result>,
): Promise<Attempt<Result>> {
  const blobs = new BlobStore(store);
  let attempt = failedAttempt<Result>(new Error('no report'));
  try {
    const { outcome, trace, artifacts, ...figures } = parseWith(reportSchema, sent, "the worker's report");
    attempt = { ...attempt, ...figures };
    if (trace) {
      const text = (await blobs.receive(trace)).toString();
      attempt.events = parseJson(z.array(traceEventSchema), text, "the worker's trace");
    }
    if (artifacts) {
      attempt.artifactsDir = await makeTempDir();
      await blobs.receiveFolder(artifacts, attempt.artifactsDir);
    }
    if (outcome.status === 'error') return { ...attempt, outcome };
    const result = parseWith(resultSchema, outcome.result, "the worker's result");
    return { ...attempt, outcome: { status: 'scored', result } };
  } catch (error) {
    if (attempt.artifactsDir) await removeTree(attempt.artifactsDir);
    return { ...attempt, artifactsDir: undefined, outcome: failure(error) };
  }
}

export async function discardReport(store: Store, sent: unknown): Promise<void> {
  const { trace = [], artifacts = [] } = reportSchema.safeParse(sent).data ?? {};
  const own = [...trace, ...artifacts].filter((key) => key.startsWith('results/'));
  await Promise.allSettled(own.map((key) => store.remove(key)));
}
