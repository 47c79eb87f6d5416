import { readFile } from 'node:fs/promises';
import type { z } from 'zod';
import { writeAtomic } from '../../host/index.js';

/** A document in the cache. One that is absent or damaged is simply downloaded again. */
export async function readKept<Value>(file: string, schema: z.ZodType<Value>): Promise<Value | undefined> {
  try {
    return schema.parse(JSON.parse(await readFile(file, 'utf8')));
  } catch {
    return undefined;
  }
}

export function keep(file: string, value: unknown): Promise<void> {
  return writeAtomic(file, JSON.stringify(value));
}
