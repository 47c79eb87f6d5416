import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { errorMessage, SetupError } from '../errors/index.js';

export interface ParallelOptions {
  /** Default: the cores, at most 5. */
  workers?: number;
  signal?: AbortSignal;
}

/** Works on several at once. One's failure is its own result, unless the machine lacks something or the user stops. */
export async function eachAtOnce<Item, Result>(
  items: readonly Item[],
  { workers = Math.min(5, availableParallelism()), signal }: ParallelOptions,
  work: (item: Item) => Promise<Result>,
  failed: (item: Item, message: string) => Result,
): Promise<Result[]> {
  const limit = pLimit(workers);
  async function attempt(item: Item): Promise<Result> {
    signal?.throwIfAborted();
    try {
      return await work(item);
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof SetupError) throw error;
      return failed(item, errorMessage(error));
    }
  }
  const results = items.map((item) => limit(attempt, item));
  // No work may still be under way when a failure is thrown.
  await Promise.allSettled(results);
  return Promise.all(results);
}
