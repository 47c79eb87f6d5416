import { randomBytes } from 'node:crypto';
import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { isRunning, sha256 } from '../host/index.js';

/** Process ids mean something only on one machine, and in one namespace of it. */
const PID_SPACE = sha256(
  hostname() + (process.platform === 'linux' ? readlinkSync('/proc/self/ns/pid') : ''),
);

export const NAME_PREFIX = `vulntrial-${PID_SPACE.slice(0, 8)}-`;

/** A name for a cgroup or container. It holds this process's id, so that a later run can tell what a killed one left. */
export function ownedName(): string {
  return `${NAME_PREFIX}${process.pid}-${randomBytes(4).toString('hex')}`;
}

export function isAbandoned(name: string): boolean {
  return name.startsWith(NAME_PREFIX) && !isRunning(Number.parseInt(name.slice(NAME_PREFIX.length), 10));
}
