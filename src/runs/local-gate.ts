import pLimit, { type LimitFunction } from 'p-limit';
import type { GateLimits, ModelGate } from '../agents/index.js';
import { StopRunError } from '../errors/index.js';

export function checkCost({ maxCostUsd }: GateLimits, spentUsd: number): void {
  if (maxCostUsd === undefined || spentUsd < maxCostUsd) return;
  throw new StopRunError(
    `the cost limit of $${maxCostUsd} is reached ($${spentUsd.toFixed(4)} spent in this run). Raise --max-cost to go on.`,
  );
}

export function concurrencyOf({ concurrency = {} }: GateLimits, provider: string): number {
  return concurrency[provider] ?? concurrency['*'] ?? Number.POSITIVE_INFINITY;
}

/** The limits of a run within one process. Requests under way when the cost limit is reached still end. */
export function createLocalGate(limits: GateLimits = {}, alreadySpentUsd: number = 0): ModelGate {
  const places = new Map<string, LimitFunction>();
  let spentUsd = alreadySpentUsd;
  return {
    limitsCost: limits.maxCostUsd !== undefined,
    enter(provider, signal) {
      const limit = places.get(provider) ?? pLimit(concurrencyOf(limits, provider));
      places.set(provider, limit);
      return new Promise((admit, refuse) => {
        limit(() => {
          signal.throwIfAborted();
          checkCost(limits, spentUsd);
          return new Promise<void>((release) => admit(release));
        }).catch(refuse);
      });
    },
    async charge(usd) {
      spentUsd += usd;
    },
  };
}
