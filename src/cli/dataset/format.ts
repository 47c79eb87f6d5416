import type {
  DatasetConflicts,
  DatasetStats,
  InstancesSummary,
  LabelAgreement,
  Release,
} from '../../datasets/index.js';
import { groupBy } from '../../stats/index.js';
import { textTable } from '../../tables/index.js';
import { count, paragraphs, percent } from './figures.js';

const LISTED_CONFLICTS = 20;
const LISTED_IDS = 3;

export function formatStats(stats: DatasetStats): string {
  const { datasets, splits, projects, cwes, vulnerable_cwes: vulnerableCwes, outcomes } = stats;
  const lines = datasets.length === 1 ? datasets : [...datasets, { ...stats, dataset: 'all', formats: [] }];
  const rankings = [projects.top, cwes.top, vulnerableCwes.top];
  const ranks = Array.from({ length: Math.max(...rankings.map(({ length }) => length)) }, (_rank, index) =>
    rankings.flatMap(({ [index]: share }) =>
      share ? [share.name, count(share.count), percent(share.fraction, 2)] : ['', '', ''],
    ),
  );
  const share = (part: { count: number; fraction: number }): string =>
    `${count(part.count)} (${percent(part.fraction, 2)})`;
  return paragraphs(
    textTable([
      ['Dataset', 'Format', 'Rows', 'Vulnerable', 'Distinct', 'Distinct vulnerable', 'Empty', 'Conflicts'],
      ...lines.map((line) => [
        line.dataset,
        line.formats.join(', '),
        ...[
          line.rows,
          line.vulnerable,
          line.distinct,
          line.distinct_vulnerable,
          line.empty,
          line.conflicts,
        ].map(count),
      ]),
    ]),
    conflictSentence(stats),
    splits.length > 0 &&
      textTable([
        ['Split', 'Rows', 'Vulnerable'],
        ...splits.map(({ split, rows, vulnerable }) => [split, count(rows), count(vulnerable)]),
      ]),
    leakageTable(stats),
    outcomes &&
      textTable([
        ['Outcome', ...(outcomes[0]?.datasets ?? []).map(({ dataset }) => dataset), 'Total', 'Distinct'],
        ...outcomes.map((line) => [
          line.outcome,
          ...line.datasets.map(share),
          share(line),
          count(line.distinct),
        ]),
      ]),
    !!stats.unmatched_outcomes &&
      `Warning: ${count(stats.unmatched_outcomes)} outcomes are about rows that were not given.`,
    ranks.length > 0 &&
      textTable([['Project', 'Rows', '%', 'CWE', 'Rows', '%', 'CWE if vulnerable', 'Rows', '%'], ...ranks]),
    `Projects: ${count(projects.names)}. CWE categories: ${count(cwes.categories)}. Rows without a CWE: ${count(cwes.unannotated)}. Pairs: ${count(stats.pairs)}.`,
  );
}

export function formatConflicts(result: DatasetConflicts): string {
  const { bodies } = result;
  return paragraphs(
    conflictSentence(result),
    bodies.length > 0 &&
      textTable([
        ['Normalized SHA-1', 'Vulnerable', 'Non-vulnerable'],
        ...bodies
          .slice(0, LISTED_CONFLICTS)
          .map((body) => [body.norm_sha1.slice(0, 12), some(body.vulnerable), some(body.non_vulnerable)]),
      ]),
    bodies.length > LISTED_CONFLICTS &&
      `…and ${count(bodies.length - LISTED_CONFLICTS)} more. --out FILE or --json lists them all.`,
    leakageTable(result),
  );
}

export function formatInstances({ out, vulnerable, instances, skipped }: InstancesSummary): string {
  const reasons = groupBy(skipped, ({ reason }) => reason);
  return paragraphs(
    `Wrote ${count(instances)} of ${count(vulnerable)} vulnerable rows to ${out}.`,
    [...reasons]
      .map(([reason, rows]) => `Left out for ${reason}: ${some(rows.map(({ id }) => id))}`)
      .join('\n'),
    reasons.has('no repository') &&
      "Add a side file with the columns commit_id and repo_url, as DiverseVul's has them.",
  );
}

export function formatAgreement(result: LabelAgreement): string {
  const { n, agreement, chance, kappa, disagreements } = result;
  return paragraphs(
    textTable([
      ['n', 'Agreement', 'Chance', 'Kappa'],
      [count(n), percent(agreement), percent(chance), kappa?.toFixed(3) ?? '-'],
    ]),
    `Left out: ${result.undecided} without a decision, ${result.only_in_first} only in the first table, ${result.only_in_second} only in the second.`,
    disagreements.length > 0 &&
      textTable([
        ['Disagreement', 'First', 'Second'],
        ...disagreements.map(({ id, first, second }) => [id, first, second]),
      ]),
    result.warnings.map((warning) => `Warning: ${warning}`).join('\n'),
  );
}

export function formatRelease(
  { changes, input_rows, files, merged, warnings }: Release,
  out: string,
): string {
  return paragraphs(
    textTable([
      ['Change', 'Rows'],
      ...[...Object.entries(changes), ['all input rows', input_rows] as const].map(([change, rows]) => [
        change,
        count(rows),
      ]),
    ]),
    textTable([
      ['File', 'Rows', 'Vulnerable'],
      ...files.map(({ output, after }) => [output, count(after.rows), count(after.vulnerable)]),
      ...merged.splits.map(({ split, rows, vulnerable }) => [
        `merged/${split}.{jsonl,parquet}`,
        count(rows),
        count(vulnerable),
      ]),
    ]),
    warnings.map((warning) => `Warning: ${warning}`).join('\n'),
    `The release is in ${out}; its README.md describes it.`,
  );
}

function conflictSentence(counts: Omit<DatasetConflicts, 'bodies'>): string {
  const { conflicts, vulnerable_bodies: bodies } = counts;
  return `${count(conflicts)} of ${count(bodies)} normalized vulnerable bodies (${percent(conflicts / (bodies || 1), 2)}) also have the other label: ${count(counts.conflicts_within)} within a dataset, ${count(counts.conflicts_across)} across datasets.`;
}

function leakageTable({ leakage }: Pick<DatasetStats, 'leakage'>): string | false {
  return (
    leakage.length > 0 &&
    textTable([
      ['Leakage', 'Exact bodies', 'Normalized bodies', 'Commits'],
      ...leakage.map((leak) => [
        leak.splits.join(' and '),
        ...[leak.exact_bodies, leak.normalized_bodies, leak.commits].map(count),
      ]),
    ])
  );
}

function some(ids: readonly string[]): string {
  return (
    ids.slice(0, LISTED_IDS).join(', ') +
    (ids.length > LISTED_IDS ? ` and ${count(ids.length - LISTED_IDS)} more` : '')
  );
}
