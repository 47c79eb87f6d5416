import pLimit from 'p-limit';
import { rolesOfChange } from '../code/index.js';
import type { Case } from './case.js';
import { listedFix } from './fix/fix.js';
import { textIn } from './fix/tree.js';
import { type LabelRule, type LabelVersion, labelsFromChanges } from './labels.js';
import type { SnapshotStore } from './snapshots/snapshot-store.js';
import { isVersionChange } from './version-change.js';

const READS_AT_ONCE = 8;

/** A case's own labels, else those of its diff. A rule that is asked for by name overrides declared labels. */
export async function caseLabels(
  item: Case,
  snapshots: SnapshotStore,
  rule?: LabelRule,
  version?: LabelVersion,
): Promise<string[]> {
  if (item.files !== undefined && rule === undefined) return item.files;
  const fix = listedFix(await snapshots.list(item.vulnerable), await snapshots.list(item.fixed));
  const { after, changes } = fix;
  if (rule === 'upstream') return labelsFromChanges(changes, rule);
  const files = after.files.filter(({ mode }) => mode !== 'symlink').map(({ path }) => path);
  const changed = changes.map(({ path }) => path);
  const roleOf = await rolesOfChange(files, changed, (path) => textIn(after, path));
  // Two releases always differ in the file that states the version, which holds no fault.
  const isVersion = await pLimit(READS_AT_ONCE).map(changes, (change) => isVersionChange(change, fix));
  const others = changes.filter((_, index) => !isVersion[index]);
  return labelsFromChanges(others, 'vulntrial', { version, roleOf });
}
