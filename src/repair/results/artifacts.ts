import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { decodeText, parseJson, readText, writeAtomic, writeJson } from '../../host/index.js';
import { artifactsPath } from '../../runs/index.js';
import { type RepairGrading, repairGradingSchema } from './result.js';

const PATCH_FILE = 'patch.diff';
const GRADING_FILE = 'grading.json';

export interface RepairDetails extends RepairGrading {
  /** All that the agent changed, for `git apply`. Null for an imported result. */
  diff: string | null;
}

export function writePatch(artifactsDir: string, patch: Uint8Array): Promise<void> {
  return writeAtomic(join(artifactsDir, PATCH_FILE), patch);
}

export function writeGrading(artifactsDir: string, grading: RepairGrading): Promise<void> {
  return writeJson(join(artifactsDir, GRADING_FILE), grading);
}

export async function readPatch(runDir: string, trialId: string): Promise<Buffer | undefined> {
  const path = join(artifactsPath(runDir, trialId), PATCH_FILE);
  return existsSync(path) ? readFile(path) : undefined;
}

/** The diff of a scored trial and the outcome of each of its tests. */
export async function readRepairDetails(runDir: string, trialId: string): Promise<RepairDetails> {
  const path = join(artifactsPath(runDir, trialId), GRADING_FILE);
  const grading = parseJson(repairGradingSchema, await readText(path), path);
  const patch = await readPatch(runDir, trialId);
  return { ...grading, diff: patch ? decodeText(patch) : null };
}
