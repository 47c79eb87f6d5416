import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { parseJson } from '../host/index.js';
import { type Announcement, type Notice, noticeSchema, type Presence, presenceSchema } from './messages.js';
import { redisStore } from './store/redis-store.js';
import type { Store } from './store/store.js';

export const PREFIX = 'vulntrial';
const BATCHES = `${PREFIX}:batches`;
const BATCH_ID = /^[0-9a-f]{16}-[0-9a-f]{16}$/;
const PARTS = ['announcement', 'stopping', 'spend', 'notices', 'workers', 'parcels'] as const;

/**
 * What Redis holds of one batch, beside its BullMQ queue. None of it has to last: the coordinator
 * can write it all again. An id is the run folder's part, a dash, and the command's own part.
 */
export class BatchState {
  constructor(
    readonly redis: Redis,
    readonly id: string,
  ) {}

  static async list(redis: Redis): Promise<BatchState[]> {
    const ids = await redis.smembers(BATCHES);
    return ids.filter((id) => BATCH_ID.test(id)).map((id) => new BatchState(redis, id));
  }

  get run(): string {
    return this.id.slice(0, 16);
  }

  /** The key by which a worker sees that it has the coordinator's store. */
  get probe(): string {
    return `results/${this.id}-probe`;
  }

  key(part: (typeof PARTS)[number]): string {
    return `${PREFIX}:batch:${this.id}:${part}`;
  }

  /** The key is the run's, so that a killed command's last requests count against the next one's limit. */
  placesKey(provider: string): string {
    return `${PREFIX}:places:${this.run}:${provider}`;
  }

  /** Holds the blobs of a run that has no `--store`. */
  store(): Store {
    return redisStore(this.redis, this.key('parcels'));
  }

  openQueue(): Queue {
    const queue = new Queue(this.id, { connection: this.redis, prefix: PREFIX, skipMetasUpdate: true });
    // The connection reports its own troubles.
    return queue.on('error', () => {});
  }

  /** Extends the announcement's lease. Resolves to false if it had lapsed, or Redis has lost it. */
  async renew(leaseMs: number, spend: Record<string, string>): Promise<boolean> {
    const [renewed] = await Promise.all([
      this.redis.pexpire(this.key('announcement'), leaseMs),
      // A worker that found the batch lapsed may still be clearing these away.
      this.redis.sadd(BATCHES, this.id),
      // The coordinator's own entry comes last, so a worker that sees it sees all.
      ...Object.entries(spend)
        .reverse()
        .map(([spender, usd]) => this.redis.hsetnx(this.key('spend'), spender, usd)),
    ]);
    return renewed === 1;
  }

  async announce(announcement: Announcement, spend: Record<string, string>): Promise<void> {
    await this.redis.set(this.key('announcement'), JSON.stringify(announcement), 'PX', announcement.lease_ms);
    await this.renew(announcement.lease_ms, spend);
  }

  announcement(): Promise<string | null> {
    return this.redis.get(this.key('announcement'));
  }

  async status(): Promise<'open' | 'stopping' | 'gone'> {
    const keys = [this.key('announcement'), this.key('stopping')];
    const [announced, stopping] = await Promise.all(keys.map((key) => this.redis.exists(key)));
    if (!announced) return 'gone';
    return stopping ? 'stopping' : 'open';
  }

  async askToStop(): Promise<void> {
    await this.redis.set(this.key('stopping'), '1');
  }

  /** Dollars by spender. Each writes its own total, so a command that is sent twice counts once. */
  spend(): Promise<Record<string, string>> {
    return this.redis.hgetall(this.key('spend'));
  }

  async pushNotice(notice: Notice): Promise<void> {
    await this.redis.rpush(this.key('notices'), JSON.stringify(notice));
  }

  async takeNotices(): Promise<Notice[]> {
    const texts = (await this.redis.lpop(this.key('notices'), 1000)) ?? [];
    return texts.map((text) => parseJson(noticeSchema, text, 'a notice in the queue'));
  }

  /** `beat` changes each time, by which the coordinator tells a live worker with no common clock. */
  async reportWorker(worker: string, presence: Presence, beat: number): Promise<void> {
    await this.redis.hset(this.key('workers'), worker, JSON.stringify({ ...presence, beat }));
  }

  async removeWorker(worker: string): Promise<void> {
    await this.redis.hdel(this.key('workers'), worker);
  }

  async workers(): Promise<{ id: string; text: string; presence: Presence }[]> {
    return Object.entries(await this.redis.hgetall(this.key('workers'))).map(([id, text]) => ({
      id,
      text,
      presence: parseJson(presenceSchema, text, 'a worker in the queue'),
    }));
  }

  async clearIfGone(): Promise<void> {
    // Two that clear at once get in each other's way, and whatever is left is cleared at the next look.
    if ((await this.status()) === 'gone') await this.clear().catch(() => {});
  }

  /** Removes all of the batch from Redis. */
  async clear(): Promise<void> {
    await this.redis.del(this.key('announcement'));
    const queue = this.openQueue();
    try {
      await queue.obliterate({ force: true });
    } finally {
      await queue.close();
    }
    await this.redis.unlink(PARTS.map((part) => this.key(part)));
    await this.redis.srem(BATCHES, this.id);
  }
}
