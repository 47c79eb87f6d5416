import type { Redis } from 'ioredis';
import { SetupError } from '../../errors/index.js';
import { sum } from '../../stats/index.js';
import type { Store } from './store.js';

const MAX_INPUT_BYTES = 2 ** 30;

/** For a small run with no `--store`: one hash, which goes when its batch does. */
export function redisStore(redis: Redis, hash: string): Store {
  const inputs = new Map<string, number>();
  return {
    name: 'Redis',
    async put(key, content) {
      if (key.startsWith('inputs/')) inputs.set(key, content.length);
      if (sum(inputs.values()) > MAX_INPUT_BYTES)
        throw new SetupError(
          "This run's code is past the 1 GiB that may travel through Redis. Give --store.",
        );
      await redis.hset(hash, key, content);
    },
    get: async (key) => (await redis.hgetBuffer(hash, key)) ?? undefined,
    has: async (key) => (await redis.hexists(hash, key)) === 1,
    remove: async (key) => void (await redis.hdel(hash, key)),
  };
}
