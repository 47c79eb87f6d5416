import { counted } from '../host/index.js';
import type { StoredRun } from './read-run.js';
import { tracePath, trialId, trialPath } from './run-folder.js';
import type { TrialKey } from './track.js';

const FILES_NAMED = 3;

/** A stored file that is missing, cut short or altered. */
export interface Damage extends TrialKey {
  /** A trial without its record has no score. One without its trace still counts. */
  part: 'record' | 'trace';
  /** From the run's folder. */
  file: string;
}

export function damageOf({ trials, damaged }: Pick<StoredRun<unknown>, 'trials' | 'damaged'>): Damage[] {
  const traceless = trials.filter(({ trace_lost }) => trace_lost);
  return [
    ...damaged.map((key): Damage => ({ ...key, part: 'record', file: trialPath('.', trialId(key)) })),
    ...traceless.map(({ key, id }): Damage => ({ ...key, part: 'trace', file: tracePath('.', id) })),
  ];
}

const CONSEQUENCES: Record<Damage['part'], string> = {
  record: 'Such a trial is unscored until the same command runs it again.',
  trace: 'Such a trial still counts, but its turns cannot be shown.',
};

/** One sentence for each kind of damage that occurs. */
export function describeDamage(damage: readonly Damage[]): string[] {
  return Object.entries(CONSEQUENCES).flatMap(([part, consequence]) => {
    const files = damage.filter((one) => one.part === part).map(({ file }) => file);
    if (files.length === 0) return [];
    const named = files.slice(0, FILES_NAMED).join(', ') + (files.length > FILES_NAMED ? ', …' : '');
    return `Damaged or missing: ${counted(files.length, part)} (${named}). ${consequence}`;
  });
}
