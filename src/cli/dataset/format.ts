import type {
  DatasetConflicts,
  DatasetStats,
  InstancesSummary,
  LabelAgreement,
  Release,
} from '../../datasets/index.js';
import { groupBy } from '../../stats/index.js';
import {
  type Cell,
  countColumns,
  formatNumber,
  gridOf,
  paragraphs,
  plainGrid,
  textTable,
} from '../../tables/index.js';

const LISTED_CONFLICTS = 20;
const LISTED_IDS = 3;

export function formatStats(stats: DatasetStats): string {
  const { datasets, splits, projects, cwes, vulnerable_cwes: vulnerableCwes, outcomes } = stats;
  const lines = datasets.length === 1 ? datasets : [...datasets, { ...stats, dataset: 'all', formats: [] }];
  const rankings = [projects.top, cwes.top, vulnerableCwes.top];
  const ranks = Array.from({ length: Math.max(...rankings.map(({ length }) => length)) }, (_rank, index) =>
    rankings.flatMap(({ [index]: share }) =>
      share ? [share.name, share.count, formatNumber(share.fraction, 'share')] : ['', '', ''],
    ),
  );
  const share = (part: { count: number; fraction: number }): string =>
    `${formatNumber(part.count)} (${formatNumber(part.fraction, 'share')})`;
  const sizes = gridOf(lines, [
    { title: 'Dataset', cell: ({ dataset }) => dataset },
    { title: 'Format', cell: ({ formats }) => formats.join(', ') },
    ...countColumns({ rows: 'Rows', vulnerable: 'Vulnerable', distinct: 'Distinct' }),
    ...countColumns({ distinct_vulnerable: 'Distinct vulnerable', empty: 'Empty', conflicts: 'Conflicts' }),
  ]);
  return paragraphs(
    textTable(sizes),
    conflictSentence(stats),
    tableIfAny(
      ['Split', 'Rows', 'Vulnerable'],
      splits.map(({ split, rows, vulnerable }) => [split, rows, vulnerable]),
    ),
    leakageTable(stats),
    outcomes &&
      tableIfAny(
        ['Outcome', ...(outcomes[0]?.datasets ?? []).map(({ dataset }) => dataset), 'Total', 'Distinct'],
        outcomes.map((line) => [line.outcome, ...line.datasets.map(share), share(line), line.distinct]),
      ),
    !!stats.unmatched_outcomes &&
      `Warning: ${formatNumber(stats.unmatched_outcomes)} outcomes are about rows that were not given.`,
    tableIfAny(['Project', 'Rows', '%', 'CWE', 'Rows', '%', 'CWE if vulnerable', 'Rows', '%'], ranks),
    `Projects: ${formatNumber(projects.names)}. CWE categories: ${formatNumber(cwes.categories)}. Rows without a CWE: ${formatNumber(cwes.unannotated)}. Pairs: ${formatNumber(stats.pairs)}.`,
  );
}

export function formatConflicts(result: DatasetConflicts): string {
  const { bodies } = result;
  return paragraphs(
    conflictSentence(result),
    tableIfAny(
      ['Normalized SHA-1', 'Vulnerable', 'Non-vulnerable'],
      bodies
        .slice(0, LISTED_CONFLICTS)
        .map((body) => [body.norm_sha1.slice(0, 12), some(body.vulnerable), some(body.non_vulnerable)]),
    ),
    bodies.length > LISTED_CONFLICTS &&
      `…and ${formatNumber(bodies.length - LISTED_CONFLICTS)} more. --out FILE or --json lists them all.`,
    leakageTable(result),
  );
}

export function formatInstances({ out, vulnerable, instances, skipped }: InstancesSummary): string {
  const reasons = groupBy(skipped, ({ reason }) => reason);
  return paragraphs(
    `Wrote ${formatNumber(instances)} of ${formatNumber(vulnerable)} vulnerable rows to ${out}.`,
    [...reasons]
      .map(([reason, rows]) => `Left out for ${reason}: ${some(rows.map(({ id }) => id))}`)
      .join('\n'),
    reasons.has('no repository') &&
      "Add a side file with the columns commit_id and repo_url, as DiverseVul's has them.",
  );
}

export function formatAgreement(result: LabelAgreement): string {
  const figures = gridOf(
    [result],
    [
      ...countColumns({ n: 'n' }),
      { title: 'Agreement', format: 'percent', cell: ({ agreement }) => agreement },
      { title: 'Chance', format: 'percent', cell: ({ chance }) => chance },
      { title: 'Kappa', format: 'score', cell: ({ kappa }) => kappa },
    ],
  );
  return paragraphs(
    textTable(figures),
    `Left out: ${result.undecided} without a decision, ${result.only_in_first} only in the first table, ${result.only_in_second} only in the second.`,
    tableIfAny(
      ['Disagreement', 'First', 'Second'],
      result.disagreements.map(({ id, first, second }) => [id, first, second]),
    ),
    result.warnings.map((warning) => `Warning: ${warning}`).join('\n'),
  );
}

export function formatRelease(
  { changes, input_rows, files, merged, warnings }: Release,
  out: string,
): string {
  const written = [
    ...files.map(({ output, after }) => [output, after.rows, after.vulnerable]),
    ...merged.splits.map(({ split, rows, vulnerable }) => [
      `merged/${split}.{jsonl,parquet}`,
      rows,
      vulnerable,
    ]),
  ];
  return paragraphs(
    tableIfAny(['Change', 'Rows'], [...Object.entries(changes), ['all input rows', input_rows]]),
    tableIfAny(['File', 'Rows', 'Vulnerable'], written),
    warnings.map((warning) => `Warning: ${warning}`).join('\n'),
    `The release is in ${out}; its README.md describes it.`,
  );
}

function conflictSentence(counts: Omit<DatasetConflicts, 'bodies'>): string {
  const { conflicts, vulnerable_bodies: bodies } = counts;
  return `${formatNumber(conflicts)} of ${formatNumber(bodies)} normalized vulnerable bodies (${formatNumber(conflicts / (bodies || 1), 'share')}) also have the other label: ${formatNumber(counts.conflicts_within)} within a dataset, ${formatNumber(counts.conflicts_across)} across datasets.`;
}

function leakageTable({ leakage }: Pick<DatasetStats, 'leakage'>): string | false {
  const rows = leakage.map((leak) => [
    leak.splits.join(' and '),
    leak.exact_bodies,
    leak.normalized_bodies,
    leak.commits,
  ]);
  return tableIfAny(['Leakage', 'Exact bodies', 'Normalized bodies', 'Commits'], rows);
}

function tableIfAny(titles: string[], rows: Cell[][]): string | false {
  return rows.length > 0 && textTable(plainGrid(titles, rows));
}

function some(ids: readonly string[]): string {
  return (
    ids.slice(0, LISTED_IDS).join(', ') +
    (ids.length > LISTED_IDS ? ` and ${formatNumber(ids.length - LISTED_IDS)} more` : '')
  );
}
