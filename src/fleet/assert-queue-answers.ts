import { connect } from './connect.js';
import type { QueueOptions } from './queue-executor.js';
import { openStore } from './store/store.js';

/** Throws as a run would, if the queue or its store cannot be reached. */
export async function assertQueueAnswers(
  { queue, store }: Pick<QueueOptions, 'queue' | 'store'>,
  onNote: (message: string) => void,
): Promise<void> {
  (await connect(queue, onNote)).redis.disconnect();
  if (store !== undefined) await openStore(store);
}
