import { OUTCOMES, type Outcome } from '../../formats/index.js';
import { groupBy } from '../../stats/index.js';
import type { Row } from '../corpus/index-rows.js';
import { type InstanceOutcome, postReviewOutcome } from '../outcomes/outcome.js';

/** A line of the paper's Table 4. Fractions are of the column's rows that are labelled vulnerable. */
export interface DistributionLine {
  outcome: Outcome | 'not_audited' | 'total';
  datasets: { dataset: string; count: number; fraction: number }[];
  count: number;
  fraction: number;
  /** Byte-identical bodies count once. */
  distinct: number;
}

export function outcomeDistribution(
  vulnerable: readonly Row[],
  audited: Map<Row, InstanceOutcome>,
): DistributionLine[] {
  const populations = groupBy(vulnerable, ({ dataset }) => dataset);
  const byOutcome = groupBy(vulnerable, (row) => {
    const instance = audited.get(row);
    return instance ? postReviewOutcome(instance) : 'not_audited';
  });
  const line = (outcome: DistributionLine['outcome'], rows: readonly Row[]): DistributionLine => ({
    outcome,
    datasets: [...populations].map(([dataset, population]) => {
      const count = rows.filter((row) => row.dataset === dataset).length;
      return { dataset, count, fraction: count / population.length };
    }),
    count: rows.length,
    fraction: rows.length / (vulnerable.length || 1),
    distinct: distinctBodies(rows),
  });
  const outcomes = byOutcome.has('not_audited') ? ([...OUTCOMES, 'not_audited'] as const) : OUTCOMES;
  return [
    ...outcomes.map((outcome) => line(outcome, byOutcome.get(outcome) ?? [])),
    line('total', vulnerable),
  ];
}

export function distinctBodies(rows: readonly Row[]): number {
  return new Set(rows.map(({ sha256 }) => sha256)).size;
}
