import { readlinkSync, statSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { hostname } from 'node:os';
import { errorCode } from '../errors/index.js';
import { sha256 } from './digest.js';

// Whatever a killed process could leave behind (a folder, a lock, a container) has its owner in its name.
// On the owner's machine, the process id tells whether it lives. Elsewhere, only renewals of a file do.

const RENEWAL_MS = 10_000;
const SILENT_MS = 120_000;

const namespace = process.platform === 'linux' ? readlinkSync('/proc/self/ns/pid') : '';

/** Process ids mean something only on one machine, and in one namespace of it. */
export const PID_SPACE: string = sha256(hostname() + namespace).slice(0, 8);

/** This process, as the start of a name. */
export const OWNER: string = `${PID_SPACE}-${process.pid}`;

/** Whether the owner that `name` starts with still runs. Undefined if its id means nothing here. */
export function isAlive(name: string): boolean | undefined {
  const [space, pid] = name.split('-');
  if (space !== PID_SPACE) return undefined;
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** Touches the file again and again, until the timer is cleared or this process ends. */
export function keepRenewed(path: string): NodeJS.Timeout {
  return setInterval(() => utimes(path, new Date(), new Date()).catch(() => {}), RENEWAL_MS).unref();
}

export function isRenewed(path: string, withinMs: number = SILENT_MS): boolean {
  const renewedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return Date.now() - renewedAt < withinMs;
}
