import type { Label } from '../corpus/cell-values.js';
import type { Row } from '../corpus/index-rows.js';
import { type InstanceOutcome, isUnsupported } from '../outcomes/outcome.js';
import type { PublishedChange } from './published-changes.js';

/** VulValidate's words, and `original_vulnerable` for a positive that is kept without evidence. */
export type LabelSource =
  | 'dynamic_confirmed'
  | 'dynamic_label_noise_corrected'
  | 'original_non_vulnerable'
  | 'original_vulnerable'
  | 'fixed_function_of_confirmed';

/** What becomes of a row. */
export interface Fate {
  /** Null if the row is removed. */
  label: Label | null;
  source?: LabelSource;
  /** `unchanged`, `kept_unaudited`, a kind of relabelling, or `removed_…`. */
  change: string;
  evidence?: string;
  /** The `dataset:id` of the row whose evidence or place decided this one. */
  outrankedBy?: string;
  /** A removed positive that nothing has refuted. It still contradicts a negative copy. */
  unresolved?: boolean;
}

export const NON_VULNERABLE: Fate = { label: 0, source: 'original_non_vulnerable', change: 'unchanged' };
export const EMPTY: Fate = { label: null, change: 'removed_empty_body' };
const CONFIRMED: Fate = { label: 1, source: 'dynamic_confirmed', change: 'unchanged', evidence: 'confirmed' };
const UNVERIFIED: Fate = { label: 1, source: 'original_vulnerable', change: 'kept_unaudited' };

/** Section 3.3, for one row that is labelled vulnerable, before conflicts and duplicates. */
export function fateOfPositive(instance: InstanceOutcome | undefined, keepUnaudited: boolean): Fate {
  if (!instance) return keepUnaudited ? UNVERIFIED : unresolved('removed_not_audited');
  const { outcome, verdict, sourceDiscrepancy } = instance;
  if (outcome === 'undecided' || outcome === 'not_measured')
    return unresolved('removed_no_dynamic_verdict', outcome);
  if (isUnsupported(instance)) return unresolved('removed_unsupported_by_review', `${outcome}, ${verdict}`);
  if (sourceDiscrepancy) return unresolved('removed_source_discrepancy', outcome);
  if (outcome === 'confirmed') return CONFIRMED;
  return {
    label: 0,
    source: 'dynamic_label_noise_corrected',
    change: 'label_noise_corrected',
    evidence: outcome,
  };
}

/**
 * A published list names only the rows that changed. One that removes rows has removed every positive
 * without a verdict, so those that it leaves are confirmed. One that only relabels says nothing of them.
 */
export function fateByPublishedList(
  row: Row,
  listed: PublishedChange | undefined,
  listRemoves: boolean,
): Fate {
  if (!listed && row.label === 0) return NON_VULNERABLE;
  if (!listed) return listRemoves ? CONFIRMED : { ...UNVERIFIED, change: 'unchanged' };
  if (listed.change === UNVERIFIED.change) return UNVERIFIED;
  const { corrected: label, change, evidence, outrankedBy } = listed;
  const source = label === 1 ? 'dynamic_confirmed' : 'dynamic_label_noise_corrected';
  return { label, source: label === null ? undefined : source, change, evidence, outrankedBy };
}

function unresolved(change: string, evidence?: string): Fate {
  return { label: null, change, evidence, unresolved: true };
}
