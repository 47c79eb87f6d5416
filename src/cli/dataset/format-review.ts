import type { ReviewSample, ReviewScore } from '../../datasets/index.js';
import { textTable } from '../../tables/index.js';
import { count, paragraphs, percent } from './figures.js';

export function formatSample({ blind, packets, groups, without_evidence }: ReviewSample): string {
  return paragraphs(
    textTable([
      ['Dataset', 'Decision', 'Population', 'Sampled'],
      ...groups.map(({ dataset, outcome, population, sampled }) => [
        dataset ?? '',
        outcome,
        count(population),
        count(sampled),
      ]),
    ]),
    without_evidence > 0 &&
      `Warning: ${without_evidence} packets have no evidence, because the outcomes name none.`,
    `Give the reviewers ${blind}, with its ${packets} packets, and nothing beside it. Then run \`dataset review score\`.`,
  );
}

export function formatScore({ complete, pending, reviewers, groups, pooled }: ReviewScore): string {
  const agreement = `The reviewers agreed on ${percent(reviewers.agreement)} of ${reviewers.n} packets before discussion (kappa ${reviewers.kappa?.toFixed(3) ?? '-'}).`;
  if (!complete) {
    return paragraphs(
      textTable([
        ['Packet', 'Reviewer 1', 'Reviewer 2'],
        ...pending.map(({ packet, first, second }) => [packet, first ?? '-', second ?? '-']),
      ]),
      reviewers.n > 0 && agreement,
      `${pending.length} packets lack an assessment or a line in consensus.csv. The rates are withheld until none does.`,
    );
  }
  const lines =
    groups.length > pooled.length
      ? [...groups, ...pooled.map((line) => ({ ...line, dataset: 'pooled' }))]
      : groups;
  return paragraphs(
    textTable([
      ['Dataset', 'Decision', 'n', 'Supported', 'Contradicted', 'Insufficient'],
      ...lines.map(({ dataset, outcome, n, supported, contradicted, insufficient }) => [
        dataset ?? '',
        outcome,
        n,
        ...[supported, contradicted, insufficient].map(
          (verdict) =>
            `${verdict.count} (${percent(verdict.rate)} [${verdict.interval.map((end) => percent(end)).join(', ')}])`,
        ),
      ]),
    ]),
    `${agreement} Intervals are Wilson's, at 95%.`,
  );
}
