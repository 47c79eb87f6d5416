import { statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/** Where PATH finds a program. */
export function findProgram(name: string, path: string = process.env.PATH ?? ''): string | undefined {
  return path
    .split(delimiter)
    .filter(Boolean)
    .map((dir) => resolve(dir, name))
    .find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    const stats = statSync(path);
    return stats.isFile() && (stats.mode & 0o111) !== 0;
  } catch {
    return false;
  }
}
