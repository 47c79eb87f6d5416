import { existsSync } from 'node:fs';
import type { RunRequest } from './execute-run.js';
import { assertSameSettings } from './open-run.js';
import { readRun } from './read-run.js';
import { manifestPath } from './run-folder.js';
import { removeTrials } from './store-trial.js';
import type { TrialKey } from './track.js';

/**
 * Deletes the chosen trials so that the request can run them again, and resolves to how many were
 * stored. If the folder would then refuse the request, it refuses now and deletes nothing.
 */
export async function clearTrials<Settings, Input, Result>(
  { track, plan, outDir }: RunRequest<Settings, Input, Result>,
  chosen: (key: TrialKey) => boolean,
): Promise<number> {
  if (!existsSync(manifestPath(outDir))) return 0;
  const { manifest, trials } = await readRun(outDir, track);
  assertSameSettings(outDir, { manifest, trials: trials.filter(({ key }) => !chosen(key)) }, plan);
  return removeTrials(outDir, chosen);
}
