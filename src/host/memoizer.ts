import { LRUCache } from 'lru-cache';

export interface Memoizer<Result> {
  (key: string, work: () => Promise<Result>): Promise<Result>;
  /** Makes the next call for `key` do the work again. */
  forget(key: string): void;
}

/**
 * Does the work for each key once, also for callers that come while it is under way. A failure is
 * forgotten, since a download that broke off may succeed next time. Past `max` keys, the least used goes.
 */
export function memoizer<Result>({ max }: { max?: number } = {}): Memoizer<Result> {
  const results = max ? new LRUCache<string, Promise<Result>>({ max }) : new Map<string, Promise<Result>>();
  function once(key: string, work: () => Promise<Result>): Promise<Result> {
    const known = results.get(key);
    if (known) return known;
    const result = work();
    results.set(key, result);
    result.catch(() => results.get(key) === result && results.delete(key));
    return result;
  }
  return Object.assign(once, { forget: (key: string) => void results.delete(key) });
}
