import type { ColumnOf } from '../../tables/index.js';
import type { RepairScore } from './summary.js';

/** The columns that the terminal's summary and the report both show. */
export const SCORE_COLUMNS = {
  refused: {
    title: 'Refused',
    format: 'count',
    optional: true,
    help: 'Trials that the model or its provider declined, scored as misses',
    cell: ({ score }) => score.refused || null,
  },
  verbatim: {
    title: 'Word for word',
    format: 'percent',
    optional: true,
    help: 'The share of solved patches that hold every line that the maintainer added',
    cell: ({ score: { verbatim } }) => ({ value: verbatim.share, interval: verbatim.interval }),
  },
  tokensIn: { title: 'Tokens in', format: 'count', cell: ({ score }) => score.usage.input_tokens },
  tokensOut: { title: 'Tokens out', format: 'count', cell: ({ score }) => score.usage.output_tokens },
  cost: { title: 'Cost', format: 'usd', cell: ({ score }) => score.usage.cost_usd },
} satisfies Record<string, ColumnOf<{ score: RepairScore }>>;
