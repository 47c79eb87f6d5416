import type { Case } from './case.js';
import { changedFiles, type LabelRule, labelsFromChanges } from './labels.js';
import type { SnapshotStore } from './snapshots/snapshot-store.js';

/** A case's own labels, else those of its diff. A rule that is asked for by name overrides declared labels. */
export async function caseLabels(item: Case, snapshots: SnapshotStore, rule?: LabelRule): Promise<string[]> {
  if (item.files !== undefined && rule === undefined) return item.files;
  const changes = changedFiles(await snapshots.get(item.vulnerable), await snapshots.get(item.fixed));
  return labelsFromChanges(changes, rule ?? 'vulntrial');
}
