import { statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { Folder, RunSource } from '../document/index.js';
import {
  manifestPath,
  type RunManifest,
  readManifest,
  type StoredRun,
  type StoredTrack,
  trialId,
  trialPath,
  trialReader,
  trialsDir,
} from '../runs/index.js';

/** A folder's time moves in steps, so a second change soon after the first may leave it as it was. */
const CLOCK_STEP_MS = 2000;

/** Files are written by renaming, so a new version is another inode. */
export function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.mtimeMs} ${stats.size}` : '';
}

/** Each call of the result gives the run as it is now, reading only what changed. If nothing did, it is the same object. */
export function followRun<Result>(
  folder: Folder,
  track: StoredTrack<Result>,
): () => Promise<RunSource<Result>> {
  const { dir } = folder;
  const read = trialReader(dir, track);
  const known = new Map<string, { stamp: string; trial: ReturnType<typeof read> }>();
  let plan: { stamp: string; manifest: RunManifest; ids: string[] } | undefined;
  let last: RunSource<Result> | undefined;
  let settledAt: number | undefined;

  return async () => {
    const planStamp = stampOf(manifestPath(dir));
    if (plan?.stamp !== planStamp) {
      const manifest = await readManifest(dir);
      plan = { stamp: planStamp, manifest, ids: manifest.planned.map(trialId) };
    }
    const { manifest, ids } = plan;
    const changedAt = statSync(trialsDir(dir), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    let changed = last?.run.manifest !== manifest;
    if (last && !changed && changedAt === settledAt) return last;
    settledAt = Date.now() - changedAt > CLOCK_STEP_MS ? changedAt : undefined;

    const run: StoredRun<Result> = { manifest, trials: [], pending: [], damaged: [] };
    for (const [index, key] of manifest.planned.entries()) {
      const id = ids[index] as string;
      const stamp = stampOf(trialPath(dir, id));
      let entry = known.get(id);
      if (entry?.stamp !== stamp) {
        entry = { stamp, trial: stamp ? read(id) : 'absent' };
        known.set(id, entry);
        changed = true;
      }
      if (typeof entry.trial === 'object') run.trials.push(entry.trial);
      else run.pending.push(key);
      if (entry.trial === 'damaged') run.damaged.push(key);
      if (index % 512 === 511) await setImmediate();
    }
    if (changed || !last) last = { folder, run };
    return last;
  };
}

/** Each call looks at a state, and derives the content anew only if the state has changed. */
export function whenChanged<State, Content>(
  look: () => State | Promise<State>,
  derive: (state: State) => Content | Promise<Content>,
): () => Promise<Content> {
  let last: { state: State; content: Content } | undefined;
  return async () => {
    const state = await look();
    if (!last || last.state !== state) last = { state, content: await derive(state) };
    return last.content;
  };
}
