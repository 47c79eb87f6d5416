import { createLogUpdate } from 'log-update';
import { printable } from '../host/index.js';
import { printNote } from './output.js';

export interface Progress {
  /** Replaces the status line. */
  show(status: string): void;
  /** A line that stays, above the status. */
  note(message: string): void;
  done(): void;
}

/** A live line on a terminal; in a log, a line now and then. */
export function startProgress(): Progress {
  const live = process.stderr.isTTY ? createLogUpdate(process.stderr, { showCursor: true }) : undefined;
  const start = Date.now();
  let status = '';
  const draw = (): void => (live ?? printNote)(printable(`${status}, ${clock(Date.now() - start)}`));
  const timer = setInterval(() => status && draw(), live ? 100 : 10_000).unref();
  return {
    show(text) {
      status = text;
    },
    note(message) {
      live?.clear();
      printNote(message);
    },
    done() {
      clearInterval(timer);
      live?.clear();
    },
  };
}

export function progressBar(done: number, total: number): string {
  const filled = Math.floor((20 * done) / Math.max(1, total));
  return `[${'#'.repeat(filled).padEnd(20, '.')}] ${done}/${total}`;
}

export function clock(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
