import { existsSync, readFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { cacheDir, sha256, writeAtomic } from '../dist/host/index.js';

/** What `make` gives, kept in the cache under `key`, so that a second training run starts at once. */
export async function remembered(key, make) {
  const path = cacheDir('training', sha256(JSON.stringify(key)));
  if (existsSync(path)) return deserialize(readFileSync(path));
  const value = await make();
  await writeAtomic(path, serialize(value));
  return value;
}
