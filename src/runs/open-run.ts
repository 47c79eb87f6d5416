import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../errors/index.js';
import { RUN_FORMAT } from '../formats/index.js';
import { packageVersion, writeJson } from '../host/index.js';
import { changedPins } from './pins.js';
import { readRun, type StoredRun, type StoredTrack } from './read-run.js';
import { manifestPath, trialId } from './run-folder.js';
import type { RunPlan } from './track.js';

const CHANGES_SHOWN = 5;

/** Adds a plan to a new or earlier run and resolves to what was stored before. The caller holds the lock. */
export async function openRun<Result>(
  dir: string,
  track: StoredTrack<Result>,
  plan: Pick<RunPlan<unknown, unknown>, 'pins' | 'trials'>,
): Promise<StoredRun<Result>> {
  const run = existsSync(manifestPath(dir))
    ? await readRun(dir, track)
    : await newRun<Result>(dir, track.name);
  const { manifest } = run;
  const pins = JSON.parse(JSON.stringify(plan.pins)) as Record<string, unknown>;
  assertSameSettings(dir, run, plan);
  const keys = [...manifest.planned, ...plan.trials.map(({ key }) => key)];
  const planned = [...new Map(keys.map((key) => [trialId(key), key])).values()];
  await writeJson(manifestPath(dir), { ...manifest, pins: { ...manifest.pins, ...pins }, planned });
  await removePartialFiles(dir);
  return run;
}

/** Refuses a plan that would change a setting on which one of the run's scores rests. */
export function assertSameSettings(
  dir: string,
  run: Pick<StoredRun<unknown>, 'manifest' | 'trials'>,
  plan: Pick<RunPlan<unknown, unknown>, 'pins' | 'trials'>,
): void {
  const { manifest } = run;
  const pins = JSON.parse(JSON.stringify(plan.pins)) as Record<string, unknown>;
  const scored = run.trials.filter(({ status }) => status === 'scored').map(({ key }) => key);
  const keys = [...manifest.planned, ...plan.trials.map(({ key }) => key)];
  const changes = changedPins(manifest.pins, pins, { planned: keys, scored });
  if (changes.length > 0) {
    const more = changes.length > CHANGES_SHOWN ? ` and ${changes.length - CHANGES_SHOWN} more` : '';
    throw new InputError(
      `${dir} holds results with other settings: ${changes.slice(0, CHANGES_SHOWN).join('; ')}${more}. ` +
        'Go back to those settings, or choose another --out.',
    );
  }
}

async function newRun<Result>(dir: string, track: string): Promise<StoredRun<Result>> {
  if ((await readdir(join(dir, 'trials')).catch(() => [])).length > 0) {
    throw new InputError(
      `${dir} has trials but no run.json to say how they were run. Restore it, or choose another --out.`,
    );
  }
  const created = { created_at: new Date().toISOString(), created_by: packageVersion() };
  return {
    manifest: { format: RUN_FORMAT, track, ...created, pins: {}, planned: [] },
    trials: [],
    pending: [],
    damaged: [],
  };
}

/** What a killed process left of its atomic writes. */
async function removePartialFiles(dir: string): Promise<void> {
  for (const folder of [dir, join(dir, 'trials'), join(dir, 'traces')]) {
    for (const name of await readdir(folder).catch(() => [])) {
      if (/^\.[0-9a-f]{16}\.partial$/.test(name)) await rm(join(folder, name), { force: true });
    }
  }
}
