import { groupBy } from '../../stats/index.js';
import { SPLITS, type Split } from '../corpus/cell-values.js';
import { type CorpusOptions, openCorpus } from '../corpus/corpus.js';
import { indexRows, type Row } from '../corpus/index-rows.js';
import { matchOutcomes } from '../outcomes/match-outcomes.js';
import { type OutcomeOptions, readOutcomes } from '../outcomes/read-outcomes.js';
import { withDatabase } from '../tables/database.js';
import { type Composition, compositionOf } from './composition.js';
import { type ConflictCounts, findConflicts } from './conflicts.js';
import { findLeakage, type Leak } from './leakage.js';
import { type DistributionLine, distinctBodies, outcomeDistribution } from './outcome-distribution.js';

export interface RowCounts extends ConflictCounts {
  rows: number;
  vulnerable: number;
  /** Byte-identical bodies count once. */
  distinct: number;
  distinct_vulnerable: number;
  /** Rows whose body holds nothing but comments and white space. */
  empty: number;
}

export interface DatasetStats extends RowCounts, Composition {
  pairs: number;
  datasets: (RowCounts & { dataset: string; formats: string[] })[];
  splits: { split: Split; rows: number; vulnerable: number }[];
  leakage: Leak[];
  /** Only if outcomes were given. */
  outcomes?: DistributionLine[];
  unmatched_outcomes?: number;
}

export interface StatsOptions extends CorpusOptions, OutcomeOptions {
  /** How many projects and CWEs are listed. Default 10. */
  top?: number;
}

export function datasetStats(options: StatsOptions): Promise<DatasetStats> {
  return withDatabase(options, async (database) => {
    const corpus = await openCorpus(database, options);
    const instances =
      options.outcomes?.length || options.reviews?.length ? await readOutcomes(database, options) : undefined;
    const { rows, pairs } = await indexRows(corpus);
    const vulnerable = positives(rows);
    const audited = instances && matchOutcomes(rows, instances);
    const counts = countRows(rows);
    const bySplit = groupBy(rows, ({ split }) => split);
    return {
      ...counts,
      pairs: pairs.length,
      datasets: [...groupBy(rows, ({ dataset }) => dataset)].map(([dataset, members]) => ({
        dataset,
        formats: [...new Set(members.map(({ file }) => file.format))],
        ...(members.length === rows.length ? counts : countRows(members)),
      })),
      splits: SPLITS.flatMap((split) => {
        const members = bySplit.get(split);
        return members ? { split, rows: members.length, vulnerable: positives(members).length } : [];
      }),
      leakage: findLeakage(rows),
      ...compositionOf(rows, vulnerable, options.top ?? 10),
      outcomes: audited && outcomeDistribution(vulnerable, audited.byRow),
      unmatched_outcomes: audited?.unmatched,
    };
  });
}

function countRows(rows: readonly Row[]): RowCounts {
  const vulnerable = positives(rows);
  return {
    rows: rows.length,
    vulnerable: vulnerable.length,
    distinct: distinctBodies(rows),
    distinct_vulnerable: distinctBodies(vulnerable),
    empty: rows.filter(({ normalSha1 }) => normalSha1 === undefined).length,
    ...findConflicts(rows).counts,
  };
}

function positives(rows: readonly Row[]): Row[] {
  return rows.filter(({ label }) => label === 1);
}
