import { pathRole } from '../code/index.js';
import { canonicalJson } from '../host/index.js';
import type { Case, SourceOptions } from './case.js';
import { isReversed } from './case-history.js';
import { caseLabels } from './case-labels.js';
import { type FixOnDisk, type ListedFix, openFixOnDisk } from './fix/fix.js';
import { createdLabels } from './labels.js';
import type { SnapshotStore } from './snapshots/snapshot-store.js';
import { onlyRaisesVersion } from './version-change.js';

/** Why no score on a case could be right. */
export interface CaseFault {
  kind:
    | 'same_revisions'
    | 'reversed_revisions'
    | 'version_only_fix'
    | 'no_labels'
    | 'no_label_in_tree'
    | 'label_missing_from_clone';
  message: string;
}

const SAME_REVISIONS: CaseFault = {
  kind: 'same_revisions',
  message: 'its vulnerable and fixed revisions hold the same files. Name the fix and a revision before it.',
};

/** A case's fix and labels, and the fault for which `locate` would not score it, if it has one. */
export async function judgeCase(
  item: Case,
  snapshots: SnapshotStore,
  sources: SourceOptions,
): Promise<{ fix: FixOnDisk; labels: string[]; fault?: CaseFault }> {
  const fix = await openFixOnDisk(item, snapshots);
  const labels = await caseLabels(item, snapshots);
  return { fix, labels, fault: (await revisionFault(item, sources)) ?? (await fixFault(fix, labels)) };
}

/** The fault that shows without the snapshots. `fixParents`, if known, saves asking git. */
export async function revisionFault(
  item: Case,
  options: SourceOptions,
  fixParents: string[] = [],
): Promise<CaseFault | undefined> {
  if (canonicalJson(item.vulnerable) === canonicalJson(item.fixed)) return SAME_REVISIONS;
  if (item.vulnerable.type === 'git' && fixParents.includes(item.vulnerable.revision)) return undefined;
  if (!(await isReversed(item, options))) return undefined;
  return {
    kind: 'reversed_revisions',
    message: 'its revisions are reversed: the fixed one comes before the vulnerable one. Swap them.',
  };
}

export async function fixFault(fix: ListedFix, labels: string[]): Promise<CaseFault | undefined> {
  const { before, after, changes } = fix;
  // An unchanged file is one blob, so a file that only one side lacks is one that the fix changed.
  const lacked = [...before.missing, ...after.missing].find(
    (path) =>
      labels.includes(path) ||
      (pathRole(path) === 'source' && before.missing.includes(path) !== after.missing.includes(path)),
  );
  if (lacked !== undefined) {
    const message = `the clone lacks ${lacked}, which the fix changes. Use a full clone.`;
    return { kind: 'label_missing_from_clone', message };
  }
  if (changes.length === 0 && before.missing.length === 0) return SAME_REVISIONS;
  if (await onlyRaisesVersion(fix)) {
    const message = 'its fix only raises a version or changes notes. Name the commit that changes the code.';
    return { kind: 'version_only_fix', message };
  }
  if (labels.length === 0) {
    const message =
      'the case has no labels: its fix changes no source file. Name them in "files", or remove it.';
    return { kind: 'no_labels', message };
  }
  if (createdLabels(createdLabels(labels, before), after).length === labels.length) {
    const message = `none of its labels is in either tree. Correct "files", which begins with ${labels[0]}.`;
    return { kind: 'no_label_in_tree', message };
  }
  return before.digest === after.digest ? SAME_REVISIONS : undefined;
}
