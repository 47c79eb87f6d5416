import { resolve } from 'node:path';
import which from 'which';

/** Where PATH finds a program. A name with a slash is a path already. */
export function findProgram(name: string, path?: string): string | undefined {
  const found = which.sync(name, { path, nothrow: true });
  return found === null ? undefined : resolve(found);
}
