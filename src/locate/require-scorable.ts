import {
  type Case,
  caseLabels,
  createdLabels,
  fixFault,
  listedFix,
  revisionFault,
  type SnapshotStore,
} from '../cases/index.js';
import { InputError } from '../errors/index.js';
import { functionLabels } from './functions/function-labels.js';
import type { LocateSettings } from './settings.js';

type Settings = Pick<LocateSettings, 'granularity' | 'labels' | 'labelVersion' | 'protocol' | 'sources'>;

/** The labels that count under these settings. */
export function labelsUnder(settings: Settings, item: Case, snapshots: SnapshotStore): Promise<string[]> {
  const rule = settings.labels ?? (item.files === undefined ? settings.protocol : undefined);
  return caseLabels(item, snapshots, rule, settings.labelVersion);
}

/** Throws, with the cause, for a case on which no score could be right in either phase. */
export async function requireScorable(
  item: Case,
  snapshots: SnapshotStore,
  settings: Settings,
): Promise<void> {
  const [before, after] = await Promise.all(
    [item.vulnerable, item.fixed].map((source) =>
      snapshots.list(source).catch((error: unknown) => {
        // A snapshot that the user does not have fails its own phase, and the other can still be run.
        if (error instanceof InputError) return undefined;
        throw error;
      }),
    ),
  );
  const fix = before && after && listedFix(before, after);
  const fault =
    (await revisionFault(item, settings.sources, after?.parents)) ??
    (fix && (await fixFault(fix, await labelsUnder(settings, item, snapshots))));
  if (fault) throw new InputError(fault.message);
  if (fix && settings.granularity === 'function')
    await functionLabels(fix, await labelsUnder(settings, item, snapshots));
  if (before && !after) {
    const labels = await labelsUnder(settings, item, snapshots);
    if (createdLabels(labels, before).length === labels.length)
      throw new InputError('the vulnerable tree has none of its labels, and the fixed tree cannot be had.');
  }
}
