import { readFile, rm, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { errorCode, InputError } from '../../errors/index.js';
import { writeAtomic } from '../../host/index.js';

/** Bytes under names, which every machine of a fleet can reach. */
export interface Store {
  /** Safe to show. */
  name: string;
  put(key: string, content: Buffer): Promise<void>;
  /** Nothing for a key that is missing. S3 may say the same of one that it does not let us read. */
  get(key: string): Promise<Buffer | undefined>;
  has(key: string): Promise<boolean>;
  remove(key: string): Promise<void>;
}

/** `s3://BUCKET/PREFIX`, or a folder. */
export async function openStore(location: string): Promise<Store> {
  if (location.startsWith('s3://')) return (await import('./s3-store.js')).s3Store(location, process.env);
  // The text is not shown, as it may hold a password.
  if (location.includes('://') || location.trim() === '') {
    throw new InputError('--store: give s3://BUCKET/PREFIX or a folder. AWS_ENDPOINT_URL names the server.');
  }
  return folderStore(resolve(location));
}

function folderStore(dir: string): Store {
  const orAbsent = (error: unknown): undefined => {
    if (errorCode(error) !== 'ENOENT') throw error;
  };
  return {
    name: dir,
    put: (key, content) => writeAtomic(join(dir, key), content),
    get: (key) => readFile(join(dir, key)).catch(orAbsent),
    has: async (key) => (await stat(join(dir, key)).catch(orAbsent)) !== undefined,
    remove: (key) => rm(join(dir, key), { force: true }),
  };
}
