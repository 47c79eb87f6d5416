import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { rolesOfChange } from '../code/index.js';
import type { Case } from './case.js';
import { changedFiles } from './fix/changed-files.js';
import { type LabelRule, type LabelVersion, labelsFromChanges } from './labels.js';
import type { SnapshotStore } from './snapshots/snapshot-store.js';
import { isVersionChange } from './version-change.js';

/** A case's own labels, else those of its diff. A rule that is asked for by name overrides declared labels. */
export async function caseLabels(
  item: Case,
  snapshots: SnapshotStore,
  rule?: LabelRule,
  version?: LabelVersion,
): Promise<string[]> {
  if (item.files !== undefined && rule === undefined) return item.files;
  const [before, after] = [await snapshots.get(item.vulnerable), await snapshots.get(item.fixed)];
  const changes = changedFiles(before, after);
  if (rule === 'upstream') return labelsFromChanges(changes, rule);
  const files = after.files.filter(({ mode }) => mode !== 'symlink').map(({ path }) => path);
  const changed = changes.map(({ path }) => path);
  const roleOf = await rolesOfChange(files, changed, (path) => readFile(join(after.dir, path), 'utf8'));
  // Two releases always differ in the file that states the version, which holds no fault.
  return labelsFromChanges(
    changes.filter((change) => !isVersionChange(change, before, after)),
    'vulntrial',
    { version, roleOf },
  );
}
