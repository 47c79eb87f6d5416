import { counted } from '../../host/index.js';
import { describeDamage } from '../../runs/index.js';
import { groupBy } from '../../stats/index.js';
import { textTable } from '../../tables/index.js';
import type { AgentSummary, LocateSummary } from './summarize.js';

const ERRORS_SHOWN = 10;

const figure = (value: number | null | undefined): string => value?.toFixed(3) ?? '-';

function withInterval(
  value: number | null | undefined,
  interval: [number, number] | null | undefined,
): string {
  return interval ? `${figure(value)} [${interval.map((end) => end.toFixed(2)).join(', ')}]` : figure(value);
}

interface Column {
  title: string;
  cell(agent: AgentSummary): string | number;
  /** The column is shown if this holds for any agent. */
  needed?(agent: AgentSummary): unknown;
}

const inPhaseA = ({ phase_a }: AgentSummary): unknown => phase_a;

const COLUMNS: Column[] = [
  { title: 'Agent', cell: ({ agent, confined }) => (confined ? agent : `${agent} (unconfined)`) },
  {
    title: 'Protocol',
    cell: ({ protocol }) => protocol ?? '-',
    needed: ({ protocol }) => protocol?.includes('+'),
  },
  { title: 'Cases', cell: ({ phase_a, phase_b }) => (phase_a ?? phase_b)?.n_cases ?? 0 },
  {
    title: 'File F1',
    cell: ({ phase_a: a }) => withInterval(a?.mean_file_f1, a?.file_f1_interval),
    needed: inPhaseA,
  },
  {
    title: 'Findable',
    cell: ({ phase_a }) => figure(phase_a?.findable_file_f1.mean),
    needed: ({ phase_a }) => phase_a?.cases_with_created_labels,
  },
  {
    title: 'Audited',
    cell: ({ phase_a }) => figure(phase_a?.audited_file_f1.mean),
    needed: ({ phase_a }) => phase_a?.audited_file_f1.n,
  },
  { title: 'Prec.', cell: ({ phase_a }) => figure(phase_a?.precision), needed: inPhaseA },
  { title: 'Recall', cell: ({ phase_a }) => figure(phase_a?.recall), needed: inPhaseA },
  { title: 'Hit@1', cell: ({ phase_a }) => figure(phase_a?.hit_at[1]), needed: inPhaseA },
  {
    title: 'True negatives',
    cell: ({ phase_b: b }) => withInterval(b?.true_negative_rate, b?.true_negative_interval),
    needed: ({ phase_b }) => phase_b,
  },
  {
    title: 'Silent (B)',
    cell: ({ phase_b }) => figure(phase_b?.silent_rate),
    needed: ({ phase_b }) => phase_b?.silent_rate,
  },
  { title: 'Paired', cell: ({ paired }) => figure(paired?.mean), needed: ({ paired }) => paired },
  {
    title: 'Cost',
    cell: ({ usage }) => (usage.cost_usd === null ? '-' : `$${usage.cost_usd.toFixed(2)}`),
    needed: ({ usage }) => usage.cost_usd,
  },
  { title: 'Refused', cell: ({ refused }) => refused, needed: ({ refused }) => refused },
  { title: 'Unscored', cell: ({ errors }) => errors, needed: ({ errors }) => errors },
];

export function formatLocateSummary(summary: LocateSummary): string {
  const { agents, protocol } = summary;
  const columns = COLUMNS.filter(({ needed }) => needed === undefined || agents.some(needed));
  return [
    textTable([
      columns.map(({ title }) => title),
      ...agents.map((agent) => columns.map(({ cell }) => cell(agent))),
    ]),
    '',
    `Protocol: ${protocol}. Brackets are 95% intervals, clustered by repository.`,
    ...context(agents),
    ...(summary.refused > 0
      ? ['Refused: trials that the model or its provider declined, scored as misses.']
      : []),
    ...unscored(summary),
    ...describeDamage(summary.damaged),
  ].join('\n');
}

function context(agents: AgentSummary[]): string[] {
  const [fullest] = agents.flatMap(({ phase_a }) => phase_a ?? []).sort((a, b) => b.n_cases - a.n_cases);
  if (fullest === undefined) return [];
  const { trivial_file_f1: trivial, cases_with_created_labels: created } = fullest;
  const listed = agents.some(({ agent }) => agent === 'baseline:largest');
  return [
    ...(trivial === null || listed
      ? []
      : [`The three largest source files score ${figure(trivial)} on these cases.`]),
    ...(created > 0
      ? [`Findable: File F1 without the labels that a fix created (in ${created} of the cases).`]
      : []),
  ];
}

function unscored({ failed, pending }: LocateSummary): string[] {
  const causes = [...groupBy(failed, ({ error }) => error)].map(([error, trials]) => {
    const cases = [...new Set(trials.map((trial) => trial.case))];
    return `Unscored: ${cases.slice(0, 3).join(', ')}${cases.length > 3 ? ` and ${cases.length - 3} more` : ''}: ${error}`;
  });
  return [
    ...causes.slice(0, ERRORS_SHOWN),
    ...(causes.length > ERRORS_SHOWN
      ? [`${causes.length - ERRORS_SHOWN} more causes are listed by --json.`]
      : []),
    ...(pending > 0 ? [`Not run yet: ${counted(pending, 'trial')}.`] : []),
  ];
}
