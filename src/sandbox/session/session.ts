import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import type { LimitMonitor } from '../limits/limits.js';
import type { ExecRequest, ExecResult } from '../sandbox.js';
import { shellWord } from './command-script.js';
import { MarkedStream } from './marked-stream.js';

const DEFAULT_MAX_OUTPUT_BYTES = 2 ** 20;
const DEFAULT_STOP_AT_OUTPUT_BYTES = 64 * 2 ** 20;
const LIMIT_POLL_MS = 25;
/** How long the loop gets to stop a command, its grace included, before the whole session is killed. */
const STOP_DEADLINE_MS = 4000;
const START_DEADLINE_MS = 120_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const KILLED = 137;

/** A started bubblewrap or container whose first process is the command loop. */
export interface Launch {
  /** For messages. */
  name: string;
  child: ChildProcessWithoutNullStreams;
  /** Called once the loop answers. */
  monitor(): Promise<LimitMonitor>;
  /** The host's id of the sandbox's first process, if the host can see it. */
  pid(): Promise<number | undefined>;
  /** What commands wrote outside every mount. */
  layerBytes?(): Promise<number>;
  /** Ends the sandbox without the loop's help. */
  kill(): Promise<void>;
  /** Called after the child has exited. */
  release(endedCleanly: boolean): Promise<void>;
}

export type RunOptions = Pick<
  ExecRequest,
  'timeoutMs' | 'maxOutputBytes' | 'stopAtOutputBytes' | 'signal'
> & {
  /** Asked often while the command runs. */
  mustStop?(): boolean;
};

/** Lets waiting output be read first: a command that ended while the harness was busy did not run late. */
function after(delayMs: number, act: () => void): () => void {
  let immediate: NodeJS.Immediate | undefined;
  const timer = setTimeout(
    () => {
      immediate = setImmediate(act);
    },
    Math.min(delayMs, LONGEST_TIMER_MS),
  );
  return () => {
    clearTimeout(timer);
    clearImmediate(immediate);
  };
}

/** The harness's end of the command loop. It runs one script at a time. */
export class Session {
  /** This session was killed to hold a command to its limits, so a new one may take its place. */
  sacrificed = false;
  readonly launch: Launch;
  readonly #exited: Promise<void>;
  #monitor: LimitMonitor = { exceeded: () => undefined };
  #ending: string | undefined;
  #onExit: (() => void) | undefined;
  #closing: Promise<void> | undefined;

  static async start(launch: Launch): Promise<Session> {
    const session = new Session(launch);
    try {
      const { exitCode, stderr } = await session.run(':', { timeoutMs: START_DEADLINE_MS });
      if (exitCode !== 0) throw new Error(`The ${launch.name} sandbox did not start: ${stderr.trim()}`);
      session.#monitor = await launch.monitor();
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  private constructor(launch: Launch) {
    this.launch = launch;
    // A write to a dead sandbox fails; its exit tells why.
    launch.child.stdin.on('error', () => {});
    this.#exited = new Promise((resolve) => {
      const ended = (how: string): void => {
        this.#ending ??= how;
        this.#onExit?.();
        resolve();
      };
      launch.child.on('error', (error) => ended(error.message));
      launch.child.on('close', (code, signal) => ended(signal ?? `exit code ${code}`));
    });
  }

  run(script: string, options: RunOptions): Promise<ExecResult> {
    const { timeoutMs, signal, maxOutputBytes = DEFAULT_MAX_OUTPUT_BYTES } = options;
    const stopAt = options.stopAtOutputBytes ?? Math.max(DEFAULT_STOP_AT_OUTPUT_BYTES, 2 * maxOutputBytes);
    const { child } = this.launch;
    const mark = randomBytes(16).toString('hex');
    const stdout = new MarkedStream(mark, maxOutputBytes);
    const stderr = new MarkedStream(mark, maxOutputBytes);
    const started = performance.now();

    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.#ending) throw this.#failure('');
      let limit: ExecResult['limit'];
      let cancelDeadline: (() => void) | undefined;

      const stop = (cause?: ExecResult['limit']): void => {
        if (cancelDeadline) return;
        limit = cause;
        child.stdin.write(cause === 'time' ? '#\n' : '\n');
        cancelDeadline = after(STOP_DEADLINE_MS, () => {
          this.sacrificed = true;
          void this.launch.kill();
        });
      };
      const onAbort = (): void => stop();
      const cancelTimeout = after(timeoutMs, () => stop('time'));
      const poll = setInterval(() => {
        const exceeded = this.#monitor.exceeded();
        if (exceeded || options.mustStop?.()) stop(exceeded);
      }, LIMIT_POLL_MS);

      const finish = (): void => {
        cancelTimeout();
        cancelDeadline?.();
        clearInterval(poll);
        signal?.removeEventListener('abort', onAbort);
        child.stdout.off('data', onStdout);
        child.stderr.off('data', onStderr);
        this.#onExit = undefined;
        if (this.#ending) for (const stream of [stdout, stderr]) stream.flush();
        const exceeded = this.#monitor.exceeded(stdout.report ?? '');
        // Out of memory, the kernel may kill the loop along with the command.
        if (this.#ending && exceeded === 'memory') this.sacrificed = true;
        if (signal?.aborted) reject(signal.reason);
        else if (this.#ending && !this.sacrificed) reject(this.#failure(stderr.text()));
        else {
          // A command that was refused a process may wait for one until its time is up.
          limit = exceeded ?? limit;
          resolve({
            exitCode: stdout.report === undefined ? KILLED : Number.parseInt(stdout.report, 10),
            stdout: stdout.text(),
            stderr: stderr.text(),
            outputBytes: stdout.bytes + stderr.bytes,
            truncated: stdout.truncated || stderr.truncated,
            ...(limit && { limit }),
            durationMs: performance.now() - started,
          });
        }
      };
      const feed = (stream: MarkedStream) => (chunk: Buffer) => {
        stream.write(chunk);
        if (stdout.report !== undefined && stderr.report !== undefined) finish();
        else if (stdout.bytes + stderr.bytes > stopAt) stop('output');
      };
      const onStdout = feed(stdout);
      const onStderr = feed(stderr);

      child.stdout.on('data', onStdout);
      child.stderr.on('data', onStderr);
      signal?.addEventListener('abort', onAbort);
      this.#onExit = finish;
      child.stdin.write(`run ${mark} ${shellWord(script)}\n`);
    });
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    const { child } = this.launch;
    child.stdin.end();
    const deadline = setTimeout(() => void this.launch.kill(), STOP_DEADLINE_MS);
    await this.#exited;
    clearTimeout(deadline);
    await this.launch.release(child.exitCode === 0);
  }

  #failure(stderr: string): Error {
    const lastLines = stderr.trim().split('\n').slice(-5).join('\n');
    return new Error(
      `The ${this.launch.name} sandbox ended (${this.#ending})${lastLines && `: ${lastLines}`}`,
    );
  }
}
