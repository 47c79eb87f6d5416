import { randomBytes } from 'node:crypto';
import { isAlive, OWNER, PID_SPACE } from '../host/index.js';

const PRODUCT = 'vulntrial-';

export const NAME_PREFIX = `${PRODUCT}${PID_SPACE}-`;

/** A name for a cgroup or container. It holds its owner, so that a later run can tell what a killed one left. */
export function ownedName(): string {
  return `${PRODUCT}${OWNER}-${randomBytes(4).toString('hex')}`;
}

export function isAbandoned(name: string): boolean {
  return name.startsWith(PRODUCT) && isAlive(name.slice(PRODUCT.length)) === false;
}
