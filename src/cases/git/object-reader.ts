import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { InputError } from '../../errors/index.js';
import { gitComplaint, startGit } from './run-git.js';

const NEWLINE = 10;
/** Git is kept for so long after its last answer, since starting it costs as much as a hundred reads. */
const IDLE_MS = 100;

export type ReadObject = (gitDir: string, id: string) => Promise<Buffer>;

/** Reads git's objects by id, through one process a repository. Calls may overlap, and there is nothing to close. */
export function objectReader(): ReadObject {
  const open = new Map<string, CatFile>();
  return (gitDir, id) => {
    const batch = open.get(gitDir) ?? new CatFile(gitDir, () => open.delete(gitDir));
    open.set(gitDir, batch);
    return batch.read(id);
  };
}

/** One `git cat-file --batch`. It answers each id with a line `ID TYPE SIZE`, the bytes and a newline. */
class CatFile {
  private isOpen = true;
  private readonly git: ChildProcessWithoutNullStreams;
  private readonly waiting: { resolve(content: Buffer): void; reject(error: Error): void }[] = [];
  private readonly idle = setTimeout(() => this.closeIfIdle(), IDLE_MS);
  private unsent = '';
  private header = '';
  private answer: Buffer | undefined;
  private filled = 0;

  constructor(
    private readonly gitDir: string,
    private readonly onClose: () => void,
  ) {
    this.git = startGit(gitDir, ['cat-file', '--batch']);
    let stderr = '';
    this.git.stderr.on('data', (chunk: Buffer) => {
      stderr += chunk;
    });
    this.git.stdout.on('data', (chunk: Buffer) => this.take(chunk));
    // If git ends early, `close` says why.
    this.git.stdin.on('error', () => {});
    this.git.on('error', (error) => this.fail(error));
    this.git.on('close', () => this.fail(new Error(`git failed in ${gitDir}: ${gitComplaint(stderr)}`)));
  }

  read(id: string): Promise<Buffer> {
    if (this.unsent === '') setImmediate(() => this.send());
    this.unsent += `${id}\n`;
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  private send(): void {
    this.git.stdin.write(this.unsent);
    this.unsent = '';
  }

  private take(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; )
      at = this.answer ? this.takeContent(chunk, at, this.answer) : this.takeHeader(chunk, at);
    if (this.waiting.length === 0) this.idle.refresh();
  }

  private takeHeader(chunk: Buffer, start: number): number {
    const end = chunk.indexOf(NEWLINE, start);
    this.header += chunk.toString('latin1', start, end < 0 ? chunk.length : end);
    if (end < 0) return chunk.length;
    const [id, , size] = this.header.split(' ');
    this.header = '';
    this.filled = 0;
    if (size === undefined) {
      this.waiting
        .shift()
        ?.reject(new InputError(`${this.gitDir} lacks the object ${id}. Use a full clone.`));
      return end + 1;
    }
    const stop = end + 1 + Number(size);
    // Most objects lie within one chunk, and need no copy.
    if (stop < chunk.length) {
      this.waiting.shift()?.resolve(chunk.subarray(end + 1, stop));
      return stop + 1;
    }
    this.answer = Buffer.allocUnsafe(Number(size) + 1);
    return end + 1;
  }

  private takeContent(chunk: Buffer, start: number, answer: Buffer): number {
    const copied = chunk.copy(answer, this.filled, start);
    this.filled += copied;
    if (this.filled === answer.length) {
      this.answer = undefined;
      this.waiting.shift()?.resolve(answer.subarray(0, -1));
    }
    return start + copied;
  }

  private closeIfIdle(): void {
    if (this.waiting.length === 0) this.close();
  }

  private close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    clearTimeout(this.idle);
    this.git.stdin.end();
    this.onClose();
  }

  private fail(error: Error): void {
    this.close();
    for (const { reject } of this.waiting.splice(0)) reject(error);
  }
}
