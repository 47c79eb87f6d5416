import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

export function cacheDir(...parts: string[]): string {
  const root = process.env.VULNTRIAL_CACHE || envPaths('vulntrial', { suffix: '' }).cache;
  return join(resolve(root), ...parts);
}
