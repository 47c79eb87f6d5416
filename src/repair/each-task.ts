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
  const settled = await Promise.allSettled(
    items.map((item) =>
      limit(async () => {
        signal?.throwIfAborted();
        try {
          return await work(item);
        } catch (error) {
          signal?.throwIfAborted();
          if (error instanceof SetupError) throw error;
          return failed(item, errorMessage(error));
        }
      }),
    ),
  );
  return settled.map((outcome) => {
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  });
}
