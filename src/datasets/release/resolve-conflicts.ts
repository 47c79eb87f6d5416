import { type Row, rowKey } from '../corpus/index-rows.js';
import type { Fate } from './fate.js';

/**
 * The fates that change among copies of one normalized body. "Dynamic execution and function-level
 * attribution determine the retained label for conflicting copies. Rejected-label copies and
 * unresolved conflicts are excluded." A witness outranks an attack that found nothing, as in the audit's adjudication.
 */
export function resolveConflict(copies: readonly Row[], fateOf: (row: Row) => Fate): Map<Row, Fate> {
  const from = (source: Fate['source']): Row | undefined =>
    copies.find((row) => fateOf(row).source === source);
  const decider = from('dynamic_confirmed') ?? from('dynamic_label_noise_corrected');
  const kept = copies.filter((row) => fateOf(row).label !== null);
  if (decider) {
    const { label, source } = fateOf(decider);
    const fate = {
      label: null,
      change: 'removed_rejected_label',
      evidence: source,
      outrankedBy: rowKey(decider),
    };
    return new Map(kept.filter((row) => fateOf(row).label !== label).map((row) => [row, fate]));
  }
  const claim = copies.find((row) => fateOf(row).label === 1 || fateOf(row).unresolved);
  if (!claim || !from('original_non_vulnerable')) return new Map();
  const fate = { label: null, change: 'removed_unresolved_conflict', outrankedBy: rowKey(claim) };
  return new Map(kept.map((row) => [row, fate]));
}
