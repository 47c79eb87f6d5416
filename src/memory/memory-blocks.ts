import { type Block, note } from '../document/index.js';
import { tableIfAny, tableOf } from '../tables/index.js';
import { type Contender, rankOnUnseen } from './memory-summary.js';
import {
  MEMORY_CAVEAT,
  type MemoryTerms,
  memoryColumns,
  memoryLegend,
  memoryNotMeasured,
  memoryRows,
  rankingColumns,
  rankingTitle,
} from './memory-tables.js';

/** What stands under a leaderboard: each model's memory, or a line that says that it is not known. */
export function memoryBlocks(contenders: readonly Contender[], terms: MemoryTerms): Block[] {
  const caption = [...memoryLegend(terms), MEMORY_CAVEAT].join(' ');
  const unmeasured = contenders.filter(({ isModel, memory }) => isModel && !memory).map(({ agent }) => agent);
  return [
    ...memoryNotMeasured(unmeasured).map((text) => note(text, 'warn')),
    ...tableIfAny(
      { id: 'memory', title: 'Skill or memory', caption },
      memoryRows(contenders, terms),
      memoryColumns(terms),
    ),
    ...rankingBlocks(contenders, terms),
  ];
}

function rankingBlocks(contenders: readonly Contender[], terms: MemoryTerms): Block[] {
  const ranking = rankOnUnseen(contenders);
  if (ranking === undefined) return [];
  const title = rankingTitle(ranking, terms);
  if (ranking.n_cases === 0) return [note(`${title}.`)];
  return [tableOf({ id: 'unseen-by-all', title }, ranking.agents, rankingColumns(ranking, terms))];
}
