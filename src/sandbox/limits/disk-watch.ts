import { statfsSync } from 'node:fs';
import { SetupError } from '../../errors/index.js';
import { ENTRY_BYTES } from './written-bytes.js';

const FULL_BELOW_BYTES = 256 * 1024;
/** The part of the limit by which a sandbox may pass it before that is noticed. */
const SLACK = 1 / 16;
/** Free space tells nothing of writes to another file system, so a long command is measured now and then. */
const MEASURE_EVERY_MS = 5000;
/** For a large tree: that many times as long as the last measurement took. */
const REST_FACTOR = 20;
/** Another program's deletions can hide writes in the free space, but no disk takes them faster than this. */
const FASTEST_BYTES_PER_MS = 4 * 2 ** 20;

/**
 * Holds one sandbox to its limit on writes, and notices a full disk. Free space is cheap to read but
 * is shared with other programs, so it only says when the sandbox's own files are worth adding up.
 */
export class DiskWatch {
  #room: Room;
  #written = 0;
  /** What anyone has written to the disk since the last measurement began. */
  #unexplained = 0;
  /** For how long commands have run since then. */
  #unmeasuredMs = 0;
  #measuring: Promise<void> | undefined;
  #dueAt = 0;
  #passed = false;
  #metFullDisk = false;

  constructor(
    private readonly dir: string,
    private readonly limit: number,
    private readonly measure: () => Promise<number>,
  ) {
    this.#room = roomIn(dir);
  }

  /** Starts on a command. Gives the size past which the kernel is to refuse a file, as it must a huge `fallocate`. */
  begin(): number {
    this.#passed = false;
    this.#metFullDisk = false;
    this.#dueAt = performance.now() + MEASURE_EVERY_MS;
    // Past the limit, a command may still read and delete.
    return this.#written > this.limit ? 0 : this.limit * (1 + SLACK);
  }

  /** Asked often while the command runs. */
  mustStop(): boolean {
    this.#look();
    if (this.#mayHavePassed() || performance.now() > this.#dueAt) this.#measuring ??= this.#measureNow();
    return this.#passed || this.#metFullDisk;
  }

  /** Whether the command passed the limit. Rejects if it met a full disk, since its result then says nothing. */
  async end(durationMs: number): Promise<boolean> {
    this.#look();
    await this.#measuring;
    this.#unmeasuredMs += durationMs;
    const hadTime = this.#written + this.#unmeasuredMs * FASTEST_BYTES_PER_MS > this.limit;
    if (hadTime || this.#mayHavePassed() || this.#metFullDisk) await this.#measureNow();
    if (this.#passed || !this.#metFullDisk) return this.#passed;
    const message = `the disk is full under ${this.dir}. Free some space, as with \`vulntrial cache prune\`.`;
    // Other trials can go on if there is room again, or will be once this sandbox closes.
    const recovers = !roomIn(this.dir).full || this.#written > 4 * FULL_BELOW_BYTES;
    throw recovers ? new Error(message) : new SetupError(message);
  }

  #look(): void {
    const room = roomIn(this.dir);
    const taken = Math.max(this.#room.bytes - room.bytes, (this.#room.entries - room.entries) * ENTRY_BYTES);
    this.#unexplained += Math.max(0, taken);
    this.#metFullDisk ||= room.full;
    this.#room = room;
  }

  #mayHavePassed(): boolean {
    return this.#unexplained > Math.max(this.limit - this.#written, this.limit * SLACK);
  }

  async #measureNow(): Promise<void> {
    const started = performance.now();
    this.#unexplained = 0;
    this.#unmeasuredMs = 0;
    const written = await this.measure();
    this.#passed ||= written > Math.max(this.limit, this.#written);
    this.#written = written;
    const now = performance.now();
    this.#dueAt = now + Math.max(MEASURE_EVERY_MS, (now - started) * REST_FACTOR);
    this.#measuring = undefined;
  }
}

interface Room {
  bytes: number;
  entries: number;
  full: boolean;
}

function roomIn(dir: string): Room {
  const { bavail, bfree, blocks, bsize, ffree, files } = statfsSync(dir);
  // The blocks that are kept for root are closed to a command, which has no capabilities, unless root owns it.
  const usable = (process.getuid?.() === 0 ? bfree : bavail) * bsize;
  // Some file systems report no size, or no count of files.
  const full = (blocks > 0 && usable < FULL_BELOW_BYTES) || (files > 0 && ffree === 0);
  return { bytes: bfree * bsize, entries: ffree, full };
}
