import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../errors/index.js';
import { canonicalJson } from '../host/index.js';
import { type AuditRecord, readRecord } from './evidence/record.js';
import type { AttemptRequest } from './lab/recorder.js';
import type { Attempt } from './model/attempt.js';
import type { Binding } from './model/binding.js';

// A commit that was interrupted, or that met its budget, leaves its record for the next run.

/** The record in `dir`, if it is intact and about the same revisions and labels. */
export async function keptRecord(dir: string, binding: Binding): Promise<AuditRecord | undefined> {
  if (!existsSync(join(dir, 'binding.json'))) return undefined;
  try {
    const record = await readRecord(dir);
    return canonicalJson(record.binding) === canonicalJson(binding) ? record : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Whether the request asks for what a kept attempt has measured. */
export async function repeats(
  { origin, plan, driver }: AttemptRequest,
  kept: Attempt,
  dir: string,
): Promise<boolean> {
  // A build may have failed for want of a library that the user has installed since.
  if (origin !== kept.driver || kept.stop === 'build-failed') return false;
  // A guest may boot on a quieter machine, or with more time.
  if (kept.unobserved) return false;
  // A time limit that comes from timing a run differs a little each time.
  const { timeout_seconds: allowed, ...asked } = plan;
  const { timeout_seconds: had, ...done } = kept.plan;
  const limitServes = had >= allowed / 2 || kept.runs.every(({ limit }) => limit !== 'time');
  if (!limitServes || canonicalJson(asked) !== canonicalJson(done)) return false;
  const given = kept.driver_files.filter((path) => driver.has(path) || path !== plan.search?.save_as);
  if (given.length !== driver.size) return false;
  for (const path of given) {
    const stored = await readFile(join(dir, `attempts/${kept.number}/driver`, path));
    if (!driver.get(path)?.content.equals(stored)) return false;
  }
  return true;
}
