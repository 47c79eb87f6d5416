import { InputError } from '../../errors/index.js';
import { parseWord, shown } from '../corpus/cell-values.js';
import { rowKey } from '../corpus/index-rows.js';
import { finder, ID_COLUMNS, parseInstanceId } from '../outcomes/read-outcomes.js';
import { BadRow } from '../tables/bad-rows.js';
import type { Database } from '../tables/database.js';
import { readSheet } from '../tables/sheet.js';
import type { Item, Study, Training } from './study.js';

/** The scores of one trained model. A higher score means more likely vulnerable. */
export interface ScoredRun {
  training: Training;
  seed: number;
  scores: Map<Item, number>;
}

const COLUMNS = {
  required: { id: ['id', ...ID_COLUMNS], score: ['score', 'probability', 'prob'] },
  optional: { dataset: ['dataset'], train: ['train'], seed: ['seed'] },
};

/** A table of `id` and `score`, with `train` and `seed` if it holds several runs. Other rows' scores are counted. */
export async function readScores(
  database: Database,
  path: string,
  { items }: Study,
): Promise<{ runs: ScoredRun[]; unknown: number }> {
  const find = finder(items);
  const runs = new Map<string, ScoredRun>();
  let unknown = 0;
  await readSheet(database, path, COLUMNS, (cells) => {
    const id = parseInstanceId(cells);
    const score = parseScore(cells.score);
    const training = parseWord<Training>('train', cells.train ?? 'O', {
      o: 'O',
      original: 'O',
      c: 'C',
      corrected: 'C',
    });
    const seed = Number(cells.seed ?? 1);
    if (!Number.isSafeInteger(seed))
      throw new BadRow(`the seed ${shown(cells.seed ?? '')} is not a whole number`);
    const item = find(id);
    if (!item) return void unknown++;
    const run = runs.get(training + seed) ?? { training, seed, scores: new Map<Item, number>() };
    if ((run.scores.get(item) ?? score) !== score) {
      throw new BadRow(`${rowKey(id)} has a second score. Tell runs apart by "train" and "seed" columns`);
    }
    runs.set(training + seed, run);
    run.scores.set(item, score);
  });
  if (runs.size === 0) {
    throw new InputError(`${path}: no score has the id of a row, such as ${items[0] && rowKey(items[0])}.`);
  }
  return { runs: [...runs.values()].sort((a, b) => a.seed - b.seed), unknown };
}

/** Spreadsheets in many countries write a decimal comma. A score has no thousands to separate. */
function parseScore(cell: string | undefined): number {
  if (cell === undefined) throw new BadRow('the score is missing');
  const score = Number(cell.replace(',', '.').replace('\u2212', '-'));
  if (!Number.isFinite(score)) throw new BadRow(`the score ${shown(cell)} is not a number`);
  return score;
}
