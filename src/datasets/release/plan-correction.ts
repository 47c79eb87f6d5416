import { InputError } from '../../errors/index.js';
import { groupBy } from '../../stats/index.js';
import { SPLITS } from '../corpus/cell-values.js';
import { type Pair, type Row, type RowIndex, rowKey } from '../corpus/index-rows.js';
import { matchOutcomes, matchToRows } from '../outcomes/match-outcomes.js';
import type { InstanceOutcome } from '../outcomes/outcome.js';
import { EMPTY, type Fate, fateByPublishedList, fateOfPositive, NON_VULNERABLE } from './fate.js';
import { oneChange, type PublishedChange } from './published-changes.js';
import { resolveConflict } from './resolve-conflicts.js';

export interface CorrectionRules {
  /** Keeps positives that have no outcome, for an audit of a part of a dataset. */
  keepUnaudited?: boolean;
  /** Keeps byte-identical rows in each dataset's own files. The merged dataset never has any. */
  keepDuplicates?: boolean;
}

export interface Correction {
  fateOf(row: Row): Fate;
  /** The row that stands for this one in the merged dataset: itself, an identical one, or none. */
  mergedAs(row: Row): Row | undefined;
  /** The pairs of the merged dataset. */
  pairs: Pair[];
  warnings: string[];
}

/** Section 3.3: relabel and exclude, then resolve conflicts, then deduplicate. */
export function planCorrection(
  { rows, pairs }: RowIndex,
  evidence: { outcomes: InstanceOutcome[]; changes: PublishedChange[] },
  rules: CorrectionRules,
): Correction {
  const { fates, warnings } = firstFates(rows, evidence, rules);
  // Most rows are negatives that stay as they are, and need no entry.
  const fateOf = (row: Row): Fate => fates.get(row) ?? NON_VULNERABLE;

  const disputed = new Set([...fates.keys()].map(({ normalSha1 }) => normalSha1));
  const copies = rows.filter(({ normalSha1 }) => normalSha1 !== undefined && disputed.has(normalSha1));
  for (const sameBody of groupBy(copies, ({ normalSha1 }) => normalSha1).values()) {
    for (const [row, fate] of resolveConflict(sameBody, fateOf)) fates.set(row, fate);
  }

  const intact = pairs.filter(
    ({ vulnerable, fixed }) => fateOf(vulnerable).label === 1 && fateOf(fixed).label === 0,
  );
  const kept = inOrderOfPreference(
    rows.filter((row) => fateOf(row).label !== null),
    fateOf,
    new Set(intact.flatMap(({ vulnerable, fixed }) => [vulnerable, fixed])),
  );
  const merged = firstOfEachBody(kept);
  if (!rules.keepDuplicates) {
    for (const members of groupBy(kept, ({ dataset }) => dataset).values()) {
      const firsts = firstOfEachBody(members);
      for (const row of members) {
        const first = firsts.get(row.sha256) as Row;
        if (first !== row) fates.set(row, { label: null, change: DUPLICATE, outrankedBy: rowKey(first) });
      }
    }
  }
  const mergedAs = (row: Row): Row | undefined =>
    fateOf(row).label !== null || fateOf(row).change === DUPLICATE ? merged.get(row.sha256) : undefined;
  const mergedPairs = new Map(
    intact.map((pair) => [
      pair.vulnerable.sha256 + pair.fixed.sha256,
      { vulnerable: mergedAs(pair.vulnerable) as Row, fixed: mergedAs(pair.fixed) as Row },
    ]),
  );
  return { fateOf, mergedAs, pairs: [...mergedPairs.values()], warnings };
}

const DUPLICATE = 'removed_duplicate';

function firstFates(
  rows: readonly Row[],
  { outcomes, changes }: { outcomes: InstanceOutcome[]; changes: PublishedChange[] },
  { keepUnaudited = false }: CorrectionRules,
): { fates: Map<Row, Fate>; warnings: string[] } {
  const audited = matchOutcomes(rows, outcomes);
  // A row that was given twice is listed as a duplicate of itself, which must not remove both copies.
  const aboutRows = changes.filter((line) => line.change !== DUPLICATE || line.outrankedBy !== rowKey(line));
  // `matchOutcomes` has checked the ids, so with no list there is nothing to look up.
  const listed = matchToRows(changes.length > 0 ? rows : [], aboutRows, 'label changes', oneChange);
  const listRemoves = new Map<string, boolean>();
  const listedWithoutName = new Set<string>();
  let otherBodies = 0;
  for (const [row, change] of listed.byRow) {
    if (change.released !== row.label) {
      throw new InputError(
        `The label changes say that ${rowKey(row)} was released as ${change.released}, but ${row.file.table.path} has ${row.label}. They belong to another release, or the file has been corrected already.`,
      );
    }
    if (change.normalSha1 !== undefined && change.normalSha1 !== row.normalSha1) otherBodies++;
    if (change.dataset === undefined) listedWithoutName.add(row.dataset);
  }
  for (const { dataset = '', listRemovesByAudit } of changes) {
    listRemoves.set(dataset, listRemoves.get(dataset) || listRemovesByAudit);
  }

  const fates = new Map<Row, Fate>();
  for (const row of rows) {
    const removes =
      listRemoves.get(row.dataset) ?? (listedWithoutName.has(row.dataset) ? listRemoves.get('') : undefined);
    // A fresh audit of a row outranks what a list says of it.
    const byList = removes !== undefined && !audited.byRow.has(row);
    let fate = NON_VULNERABLE;
    if (row.normalSha1 === undefined) fate = EMPTY;
    else if (byList) fate = fateByPublishedList(row, listed.byRow.get(row), removes);
    else if (row.label === 1) fate = fateOfPositive(audited.byRow.get(row), keepUnaudited);
    if (fate !== NON_VULNERABLE) fates.set(row, fate);
  }
  const unaudited = [...fates.values()].filter(({ change }) => change === 'removed_not_audited').length;
  const warnings = [
    [audited.unmatched, 'outcomes are about rows that were not given'],
    [listed.unmatched, 'label changes are about rows that were not given'],
    [otherBodies, "label changes have a shared_norm_sha1 that is not their row's"],
    [unaudited, 'vulnerable rows have no outcome and are removed; --keep-unaudited keeps them'],
  ].flatMap(([count, text]) => (count === 0 ? [] : `${count} ${text}.`));
  return { fates, warnings };
}

/** Of identical rows, the one with evidence stays, then one of a pair, then the one that was trained on. */
function inOrderOfPreference(rows: Row[], fateOf: (row: Row) => Fate, paired: Set<Row>): Row[] {
  const rank = (row: Row): number =>
    (fateOf(row).source?.startsWith('dynamic') ? 0 : 100) +
    (paired.has(row) ? 0 : 10) +
    SPLITS.indexOf(row.split ?? 'train');
  return [...groupBy(rows, rank)].sort(([a], [b]) => a - b).flatMap(([, members]) => members);
}

function firstOfEachBody(rows: readonly Row[]): Map<string, Row> {
  const firsts = new Map<string, Row>();
  for (const row of rows) if (!firsts.has(row.sha256)) firsts.set(row.sha256, row);
  return firsts;
}
