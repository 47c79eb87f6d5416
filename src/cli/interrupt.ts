import { EXIT, printNote } from './output.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
// npm and npx pass on the signal that the terminal has already sent to the whole group.
const ECHO_MS = 500;

/** Ctrl-C aborts the signal and lets `work` wind down; a second one ends the process at once. */
export async function withInterrupt<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  let firstAt: number | undefined;
  function interrupt(): void {
    if (firstAt === undefined) {
      firstAt = Date.now();
      printNote('\nStopping. Press Ctrl-C again not to wait.');
      controller.abort(new Error('interrupted'));
    } else if (Date.now() - firstAt > ECHO_MS) process.exit(EXIT.incomplete);
  }
  for (const name of SIGNALS) process.on(name, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt);
  }
}
