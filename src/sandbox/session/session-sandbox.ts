import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { InputError } from '../../errors/index.js';
import { readAsset, removeTree } from '../../host/index.js';
import { listChanges } from '../files/list-changes.js';
import { CONTROL_PATH, isWithin, normalTarget, type Workspace } from '../files/workspace.js';
import { DiskWatch } from '../limits/disk-watch.js';
import { writtenBytes } from '../limits/written-bytes.js';
import type { ExecRequest, ExecResult, OverlayChange, Sandbox } from '../sandbox.js';
import { commandScript, shellWord } from './command-script.js';
import { type Launch, type RunOptions, Session } from './session.js';

export const BASE_ENV = { LANG: 'C.UTF-8', TZ: 'UTC', TERM: 'dumb', TMPDIR: '/tmp' };

const LOOP_FILE = 'command-loop.sh';
export const LOOP_SCRIPT = posix.join(CONTROL_PATH, LOOP_FILE);
/** A copy of sh that can be run but not read. The kernel lets no command inspect such a process. */
export const LOOP_SHELL = '/.vulntrial-loop/sh';

/** The unit of `ulimit -f` in a POSIX shell. */
const BLOCK_BYTES = 512;
/** A file's times come from a clock that lags by up to a tick. */
const CLOCK_TICK_MS = 10;

export interface SessionSandboxOptions {
  workspace: Workspace;
  workdir: string;
  env: Record<string, string>;
  writeBytes: number;
  launch(): Promise<Launch>;
}

/** What both back ends share: one long-lived sandbox, in which a loop starts each command. */
export class SessionSandbox implements Sandbox {
  readonly #options: SessionSandboxOptions;
  readonly #closed = new AbortController();
  readonly #openedMs = Date.now() - CLOCK_TICK_MS;
  readonly #disk: DiskWatch;
  #session: Session;
  #turn: Promise<unknown> = Promise.resolve();
  #closing: Promise<void> | undefined;

  /** Takes over the workspace, and removes it if the sandbox does not start. */
  static async open(options: SessionSandboxOptions): Promise<Sandbox> {
    try {
      writeFileSync(join(options.workspace.control, LOOP_FILE), readAsset(`sandbox/${LOOP_FILE}`));
      return new SessionSandbox(options, await Session.start(await options.launch()));
    } catch (error) {
      await removeTree(options.workspace.dir);
      throw error;
    }
  }

  private constructor(options: SessionSandboxOptions, session: Session) {
    this.#options = options;
    this.#session = session;
    this.#disk = new DiskWatch(options.workspace.dir, options.writeBytes, () => this.#writtenBytes());
  }

  exec(request: ExecRequest): Promise<ExecResult> {
    const { workspace, workdir, env } = this.#options;
    return this.#inTurn(async () => {
      if (request.command.length === 0) throw new InputError('A command needs a program to run.');
      // A new name each time, since the file sharing of a virtual machine may cache an old file.
      const stdinName = request.stdin?.length ? `stdin-${randomBytes(8).toString('hex')}` : undefined;
      if (stdinName) await writeFile(join(workspace.control, stdinName), request.stdin ?? '');
      try {
        const script = commandScript({
          command: request.command,
          cwd: posix.resolve(workdir, request.cwd ?? '.'),
          env: { ...env, ...request.env },
          stdinPath: stdinName && posix.join(CONTROL_PATH, stdinName),
        });
        const blocks = Math.ceil(this.#disk.begin() / BLOCK_BYTES);
        const result = await this.#run(`ulimit -f ${blocks} 2>/dev/null; ${script}`, {
          ...request,
          mustStop: () => this.#disk.mustStop(),
        });
        return (await this.#disk.end(result.durationMs)) ? { ...result, limit: 'writes' } : result;
      } finally {
        if (stdinName) await rm(join(workspace.control, stdinName), { force: true });
      }
    });
  }

  changes(target: string): Promise<OverlayChange[]> {
    return this.#inTurn(() => {
      const overlay = this.#options.workspace.overlays.find((each) => each.target === normalTarget(target));
      if (!overlay) throw new InputError(`${target} is not an overlay mount of this sandbox.`);
      return listChanges(overlay, (paths) => this.#exist(paths));
    });
  }

  close(): Promise<void> {
    this.#closed.abort(new Error('The sandbox is closed.'));
    this.#closing ??= this.#turn
      .then(() => this.#session.close())
      .finally(() => removeTree(this.#options.workspace.dir));
    return this.#closing;
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(() => {
      this.#closed.signal.throwIfAborted();
      return work();
    });
    this.#turn = result.catch(() => {});
    return result;
  }

  async #run(script: string, request: RunOptions): Promise<ExecResult> {
    if (this.#session.sacrificed) {
      await this.#session.close();
      this.#session = await Session.start(await this.#options.launch());
    }
    const signal = AbortSignal.any([this.#closed.signal, ...(request.signal ? [request.signal] : [])]);
    return this.#session.run(script, { ...request, signal });
  }

  async #writtenBytes(): Promise<number> {
    const { dir, mounts } = this.#options.workspace;
    const { launch } = this.#session;
    const others = mounts.filter(({ mode, source }) => mode === 'writable' && !isWithin(source, dir));
    const paths = [dir, ...others.map(({ source }) => source)];
    const inFolders = launch.pid().then((pid) => writtenBytes({ paths, sinceMs: this.#openedMs, pid }));
    const inLayer = launch.layerBytes?.() ?? 0;
    return (await inFolders) + (await inLayer);
  }

  async #exist(paths: string[]): Promise<boolean[]> {
    const script = `for path in ${paths.map(shellWord).join(' ')}; do [ -e "$path" ] || [ -L "$path" ]; printf $?; done`;
    const { stdout, stderr } = await this.#run(script, { timeoutMs: 60_000 });
    if (stdout.length !== paths.length) throw new Error(`The overlay could not be read: ${stderr}`);
    return [...stdout].map((status) => status === '0');
  }
}
