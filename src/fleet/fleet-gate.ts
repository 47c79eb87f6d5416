import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelGate } from '../agents/index.js';
import { readAsset } from '../host/index.js';
import { checkCost, concurrencyOf, createLocalGate } from '../runs/local-gate.js';
import { sum } from '../stats/index.js';
import type { BatchState } from './batch-state.js';
import { unlessAborted } from './connect.js';
import type { Announcement } from './messages.js';

const RETRY_MS = 40;

/** A run's limits across all workers. A place is a lease, so one that a dead worker held comes free by itself. */
export function createFleetGate(
  state: BatchState,
  { limits, lease_ms: leaseMs }: Pick<Announcement, 'limits' | 'lease_ms'>,
): ModelGate {
  const { redis } = state;
  const script = readAsset('fleet/take-place.lua');
  const spender = randomUUID();
  // No more of this worker's trials ask Redis than could be let in.
  const local = createLocalGate({ concurrency: limits.concurrency });
  let ownUsd = 0;

  const publish = (): Promise<number> => redis.hset(state.key('spend'), spender, ownUsd);

  async function checkSpend(signal: AbortSignal): Promise<void> {
    if (limits.maxCostUsd === undefined) return;
    // This worker writes its total again, in case Redis has lost it.
    let [, spend] = await Promise.all([publish(), state.spend()]);
    // Then the others' totals are unknown, until the coordinator has written them again.
    while (spend.earlier === undefined)
      spend = await sleep(RETRY_MS, undefined, { signal }).then(() => state.spend());
    checkCost(limits, sum(Object.values(spend).map(Number)));
  }

  async function takePlace(provider: string, signal: AbortSignal): Promise<() => void> {
    const limit = concurrencyOf(limits, provider);
    if (limit === Number.POSITIVE_INFINITY) return () => {};
    const [key, token] = [state.placesKey(provider), randomUUID()];
    const take = (): Promise<unknown> => redis.eval(script, 1, key, token, limit, leaseMs);
    const giveBack = (): void => void redis.zrem(key, token).catch(() => {});
    try {
      while ((await unlessAborted(take(), signal)) !== 1)
        await sleep(RETRY_MS * (0.5 + Math.random()), undefined, { signal });
    } catch (error) {
      giveBack();
      throw error;
    }
    const renewal = setInterval(() => take().catch(() => {}), leaseMs / 4).unref();
    return () => {
      clearInterval(renewal);
      giveBack();
    };
  }

  return {
    limitsCost: limits.maxCostUsd !== undefined,
    async enter(provider, signal) {
      const releases = [await local.enter(provider, signal)];
      const release = (): void => {
        for (const each of releases.splice(0).reverse()) each();
      };
      try {
        releases.push(await takePlace(provider, signal));
        await unlessAborted(checkSpend(signal), signal);
        return release;
      } catch (error) {
        release();
        throw error;
      }
    },
    async charge(usd) {
      ownUsd += usd;
      // The write is not awaited: Redis takes this connection's commands in order, so it comes before the release.
      publish().catch(() => {});
    },
  };
}
