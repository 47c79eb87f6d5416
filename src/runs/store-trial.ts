import { existsSync } from 'node:fs';
import { cp, lstat, mkdir, readFile, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { errorCode } from '../errors/index.js';
import { RUN_FORMAT } from '../formats/index.js';
import { filesIn, removeTree, writeAtomic, writeJson } from '../host/index.js';
import type { Attempt } from './attempt.js';
import { readManifest, readRun } from './read-run.js';
import { artifactsPath, manifestPath, sharedPath, tracePath, trialId, trialPath } from './run-folder.js';
import { withRunLock } from './run-lock.js';
import type { StoredTrial } from './stored-format.js';
import type { TrialKey } from './track.js';

/** The trial's record is written last, so a trial counts as stored only once all of it is. */
export async function storeAttempt<Result>(
  dir: string,
  { track, key, earlierCostUsd }: { track: string; key: TrialKey; earlierCostUsd: number },
  { outcome, startedAt, durationMs, usage, events, artifactsDir }: Attempt<Result>,
): Promise<StoredTrial<Result>> {
  const id = trialId(key);
  const trace = `${JSON.stringify({ format: RUN_FORMAT, events })}\n`;
  const trial: StoredTrial<Result> = {
    format: RUN_FORMAT,
    track,
    id,
    key,
    started_at: startedAt,
    duration_ms: durationMs,
    usage,
    earlier_cost_usd: earlierCostUsd,
    trace_bytes: Buffer.byteLength(trace),
    ...(outcome.status === 'scored' ? outcome : { status: 'error', error: outcome.error }),
  };
  await removeTree(artifactsPath(dir, id));
  if (artifactsDir !== undefined) {
    await takeSharedFiles(sharedPath(artifactsDir), sharedPath(dir));
    await moveTree(artifactsDir, artifactsPath(dir, id));
  }
  await writeAtomic(tracePath(dir, id), trace);
  await writeJson(trialPath(dir, id), trial);
  return trial;
}

/** Other trials rest on the files that are there already, so none is replaced. */
async function takeSharedFiles(from: string, to: string): Promise<void> {
  if (!existsSync(from)) return;
  for (const name of await filesIn(from)) {
    if (existsSync(join(to, name)) || !(await lstat(join(from, name))).isFile()) continue;
    await writeAtomic(join(to, name), await readFile(join(from, name)));
  }
  await removeTree(from);
}

async function moveTree(from: string, to: string): Promise<void> {
  await mkdir(dirname(to), { recursive: true });
  try {
    await rename(from, to);
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error;
    await cp(from, to, { recursive: true, verbatimSymlinks: true });
    await removeTree(from);
  }
}

/** Scores a stored trial again; its trace, cost and artifacts stay. */
export function replaceResult<Result>(
  dir: string,
  trial: StoredTrial<Result>,
  result: Result,
): Promise<void> {
  const { trace_lost: _, ...record } = trial;
  return writeJson(trialPath(dir, trial.id), { ...record, status: 'scored', error: undefined, result });
}

/** Deletes the chosen trials, stored or only planned, and resolves to how many were stored. */
export async function removeTrials(dir: string, chosen: (key: TrialKey) => boolean): Promise<number> {
  const { track } = await readManifest(dir);
  return withRunLock(dir, async () => {
    const { manifest, trials } = await readRun(dir, { name: track, resultSchema: z.unknown() });
    for (const id of manifest.planned.filter(chosen).map(trialId)) {
      await rm(trialPath(dir, id), { force: true });
      await rm(tracePath(dir, id), { force: true });
      await removeTree(artifactsPath(dir, id));
    }
    await writeJson(manifestPath(dir), {
      ...manifest,
      planned: manifest.planned.filter((key) => !chosen(key)),
    });
    return trials.filter(({ key }) => chosen(key)).length;
  });
}
