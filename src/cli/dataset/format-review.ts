import type { ReviewSample, ReviewScore } from '../../datasets/index.js';
import { formatNumber, paragraphs, plainGrid, textTable } from '../../tables/index.js';

export function formatSample({ blind, packets, groups, without_evidence }: ReviewSample): string {
  const rows = groups.map((group) => [group.dataset, group.outcome, group.population, group.sampled]);
  return paragraphs(
    textTable(plainGrid(['Dataset', 'Decision', 'Population', 'Sampled'], rows)),
    without_evidence > 0 &&
      `Warning: ${without_evidence} packets have no evidence, because the outcomes name none.`,
    `Give the reviewers ${blind}, with its ${packets} packets, and nothing beside it. Then run \`dataset review score\`.`,
  );
}

export function formatScore({ complete, pending, reviewers, groups, pooled }: ReviewScore): string {
  const agreement = `The reviewers agreed on ${formatNumber(reviewers.agreement, 'percent')} of ${reviewers.n} packets before discussion (kappa ${formatNumber(reviewers.kappa, 'score')}).`;
  if (!complete) {
    const rows = pending.map(({ packet, first, second }) => [packet, first, second]);
    return paragraphs(
      textTable(plainGrid(['Packet', 'Reviewer 1', 'Reviewer 2'], rows)),
      reviewers.n > 0 && agreement,
      `${pending.length} packets lack an assessment or a line in consensus.csv. The rates are withheld until none does.`,
    );
  }
  const lines =
    groups.length > pooled.length
      ? [...groups, ...pooled.map((line) => ({ ...line, dataset: 'pooled' }))]
      : groups;
  const rows = lines.map((line) => [
    line.dataset,
    line.outcome,
    line.n,
    ...[line.supported, line.contradicted, line.insufficient].map(verdictText),
  ]);
  return paragraphs(
    textTable(plainGrid(['Dataset', 'Decision', 'n', 'Supported', 'Contradicted', 'Insufficient'], rows)),
    `${agreement} Intervals are Wilson's, at 95%.`,
  );
}

function verdictText({ count, rate, interval }: ReviewScore['groups'][number]['supported']): string {
  const [share, low, high] = [rate, ...interval].map((value) => formatNumber(value, 'percent'));
  return `${count} (${share} [${low}, ${high}])`;
}
