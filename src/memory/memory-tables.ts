import { agentName } from '../agents/index.js';
import { ranksOf } from '../document/index.js';
import { counted } from '../host/index.js';
import type { Estimate } from '../stats/index.js';
import { type ColumnOf, gridOf, type RichCell, textTable } from '../tables/index.js';
import { gainFromCode } from './measure-memory.js';
import {
  type ClosedBookSummary,
  type Contender,
  summarizeClosedBook,
  type UnseenRanking,
  unseenScore,
} from './memory-summary.js';

/** What a track calls its score with the code, and its cases. */
export interface MemoryTerms {
  /** Such as `File F1`. */
  score: string;
  format: 'score' | 'percent';
  /** Such as `case`. */
  unit: string;
  /** Whether the score is File F1, so that the closed-book score can be taken from it. */
  hasGain: boolean;
}

/** One model's line in the table of memory. */
export interface MemoryRow {
  agent: string;
  closedBook: ClosedBookSummary;
  /** Only where the score with the code is File F1 too. */
  gain?: Estimate;
  unseen: Estimate;
}

export function memoryRows(contenders: readonly Contender[], { hasGain }: MemoryTerms): MemoryRow[] {
  return contenders.flatMap(({ agent, memory }) => {
    if (memory === undefined) return [];
    const gain = hasGain ? gainFromCode(memory) : undefined;
    return { agent, closedBook: summarizeClosedBook(memory), gain, unseen: unseenScore(memory) };
  });
}

export const MEMORY_CAVEAT =
  'Closed book includes knowing the project’s layout, and a miss does not prove that the model never saw the fix.';

export function memoryLegend({ score, unit }: MemoryTerms): string[] {
  return [
    'Closed book: File F1 when told only the project, its version or month, and the weakness.',
    `Unseen: ${score} with the code, on the ${unit}s where the model named files without it and none was a label.`,
  ];
}

/** The line that stands under the results of models that were not asked without the code. */
export function memoryNotMeasured(agents: readonly string[]): string[] {
  if (agents.length === 0) return [];
  return [
    `Memory was not measured for ${agents.map(agentName).join(', ')}: a model may recall these fixes. --closed-book measures it.`,
  ];
}

const cellOf = (estimate?: Estimate): RichCell => ({ value: estimate?.mean, interval: estimate?.interval });

export function memoryColumns({ score, format, unit }: MemoryTerms): ColumnOf<MemoryRow>[] {
  return [
    { title: 'Agent', cell: ({ agent }) => agentName(agent) },
    {
      title: 'Closed book',
      format: 'score',
      help: `File F1 without the code, on the ${unit}s where it named files`,
      cell: ({ closedBook }) => ({ value: closedBook.mean_file_f1, interval: closedBook.file_f1_interval }),
    },
    {
      title: 'Gain from code',
      format: 'score',
      optional: true,
      help: `File F1 with the code less File F1 without it, on the same ${unit}s`,
      cell: ({ gain }) => cellOf(gain),
    },
    { title: `Unseen ${score}`, format, cell: ({ unseen }) => cellOf(unseen) },
    { title: 'Unseen', format: 'count', cell: ({ unseen }) => unseen.n },
    {
      title: 'Seen',
      format: 'count',
      help: 'It named a label without the code',
      cell: ({ closedBook }) => closedBook.n_seen,
    },
    {
      title: 'Not measured',
      format: 'count',
      help: 'Without the code there was a refusal, an error or no answer',
      cell: ({ closedBook }) => closedBook.n_not_measured,
    },
  ];
}

export function rankingTitle({ n_cases }: UnseenRanking, { unit }: MemoryTerms): string {
  return n_cases > 0
    ? `Ranked on the ${counted(n_cases, unit)} unseen by every model`
    : `No ${unit} is unseen by every model, so there is no ranking on unseen ${unit}s`;
}

export function rankingColumns(
  { agents }: UnseenRanking,
  { score, format }: MemoryTerms,
): ColumnOf<UnseenRanking['agents'][number]>[] {
  const ranks = ranksOf(agents.map(({ mean }) => mean));
  return [
    { title: 'Rank', format: 'count', cell: (row) => ranks[agents.indexOf(row)] },
    { title: 'Agent', cell: ({ agent }) => agentName(agent) },
    { title: score.replace(/^./, (first) => first.toUpperCase()), format, cell: cellOf },
  ];
}

/** The part of a terminal's summary that tells of memory. It is empty without rows. */
export function formatMemory(
  rows: MemoryRow[],
  ranking: UnseenRanking | undefined,
  terms: MemoryTerms,
): string[] {
  if (rows.length === 0) return [];
  const lines = [
    '',
    textTable(gridOf(rows, memoryColumns(terms))),
    '',
    ...memoryLegend(terms),
    MEMORY_CAVEAT,
  ];
  if (ranking === undefined) return lines;
  const title = rankingTitle(ranking, terms);
  if (ranking.n_cases === 0) return [...lines, `${title}.`];
  return [...lines, '', `${title}:`, textTable(gridOf(ranking.agents, rankingColumns(ranking, terms)))];
}
