import type { Estimate } from '../../stats/index.js';
import type { ColumnOf, RichCell } from '../../tables/index.js';
import type { AgentSummary } from './summarize.js';

export type Score = Pick<RichCell, 'value' | 'interval'>;

/** The figures of one line of a table. A published or derived line has no summary. */
export interface Scores {
  f1: Score;
  cleared: Score;
  precision?: number | null;
  recall?: number | null;
  summary?: AgentSummary;
}

export function scoreOf(estimate?: Estimate): Score {
  return { value: estimate?.mean, interval: estimate?.interval };
}

export function scoresOf(summary: AgentSummary): Scores & { summary: AgentSummary } {
  const { phase_a: a, phase_b: b } = summary;
  return {
    f1: { value: a?.mean_file_f1, interval: a?.file_f1_interval },
    cleared: { value: b?.true_negative_rate, interval: b?.true_negative_interval },
    precision: a?.precision,
    recall: a?.recall,
    summary,
  };
}

export const SCORE = { format: 'score', optional: true } as const;
const COUNT = { format: 'count', optional: true } as const;

/** The columns that the terminal's summary and the report's leaderboard both show. */
export function scoreColumns(rows: readonly Scores[]): ColumnOf<Scores>[] {
  const anyPaid = rows.some(({ summary }) => summary?.usage.cost_usd);
  return [
    { title: 'File F1', ...SCORE, look: 'gauge', cell: ({ f1 }) => f1 },
    { title: 'Precision', ...SCORE, cell: ({ precision }) => precision },
    { title: 'Recall', ...SCORE, cell: ({ recall }) => recall },
    {
      title: 'Hit@1',
      ...SCORE,
      help: 'The first file submitted is a label',
      cell: ({ summary }) => summary?.phase_a?.hit_at[1],
    },
    {
      title: 'Audited F1',
      ...SCORE,
      help: 'Against the files that an audit confirmed',
      cell: ({ summary }) => scoreOf(summary?.phase_a?.audited_file_f1),
    },
    { title: 'True negative rate', ...SCORE, cell: ({ cleared }) => cleared },
    {
      title: 'Paired',
      ...SCORE,
      help: 'A label was found when vulnerable, and the same task was cleared when patched',
      cell: ({ summary }) => summary?.paired?.mean,
    },
    {
      title: 'Cost',
      format: 'usd',
      optional: true,
      cell: ({ summary }) => (anyPaid ? summary?.usage.cost_usd : null),
    },
    { title: 'Tasks', ...COUNT, cell: ({ summary }) => (summary?.phase_a ?? summary?.phase_b)?.n_cases },
    {
      title: 'Refused',
      ...COUNT,
      help: 'Trials that the model or its provider declined, scored as misses',
      cell: ({ summary }) => summary?.refused || null,
    },
    { title: 'Unscored', ...COUNT, cell: ({ summary }) => summary?.errors || null },
  ];
}
