import { InputError } from '../../errors/index.js';
import { type Agreement, cohensKappa, groupBy } from '../../stats/index.js';
import { asLabel, present, shown } from '../corpus/cell-values.js';
import { rowKey } from '../corpus/index-rows.js';
import { BadRow } from '../tables/bad-rows.js';
import { type Database, withDatabase } from '../tables/database.js';
import { readSheet } from '../tables/sheet.js';
import { columnKey } from '../tables/table.js';
import { type InstanceId, OUTCOME_WORDS } from './outcome.js';
import { finder, ID_COLUMNS, parseInstanceId } from './read-outcomes.js';

export interface LabelAgreement extends Agreement {
  /** How many items have each pair of labels. */
  table: { first: string; second: string; count: number }[];
  disagreements: { id: string; first: string; second: string }[];
  /** Items in both tables that have no decision in one. They are neither agreement nor disagreement. */
  undecided: number;
  only_in_first: number;
  only_in_second: number;
  warnings: string[];
}

interface Rating extends InstanceId {
  label: string | undefined;
}

const COLUMNS = {
  required: { id: ['id', ...ID_COLUMNS], label: ['label', 'outcome', 'target', 'vul'] },
  optional: { dataset: ['dataset'] },
};

/** Joins two tables of `id` and `label`. Either may be an audit's outcomes. */
export function agreeOnLabels(firstPath: string, secondPath: string): Promise<LabelAgreement> {
  return withDatabase({}, async (database) => {
    const [first, second] = [await readRatings(database, firstPath), await readRatings(database, secondPath)];
    const [findFirst, findSecond] = [finder(first), finder(second)];
    const joined = first.flatMap((rating) => {
      const other = findSecond(rating);
      // The look-up back fails if the other table's bare id fits two datasets.
      return other && findFirst(other)
        ? [{ id: rowKey(rating), first: rating.label, second: other.label }]
        : [];
    });
    if (joined.length === 0) throw new InputError(`${firstPath} and ${secondPath} have no id in common.`);
    const decided = joined.flatMap(({ id, first, second }) =>
      first === undefined || second === undefined ? [] : [{ id, first, second }],
    );
    const firsts = [...new Set(decided.map((item) => item.first))];
    const seconds = [...new Set(decided.map((item) => item.second))];
    if (firsts.length > 1 && seconds.length > 1 && !firsts.some((label) => seconds.includes(label))) {
      throw new InputError(
        `The tables use different labels (${firsts.slice(0, 5).join(', ')} and ${seconds.slice(0, 5).join(', ')}). Write both as 0 and 1.`,
      );
    }
    const cells = groupBy(decided, (item) => JSON.stringify([item.first, item.second]));
    return {
      ...cohensKappa(decided.map((item) => [item.first, item.second])),
      table: [...cells]
        .sort(([a], [b]) => (a < b ? 1 : -1))
        .map(([, [one, ...others]]) => ({
          first: one?.first ?? '',
          second: one?.second ?? '',
          count: others.length + 1,
        })),
      disagreements: decided.filter((item) => item.first !== item.second),
      undecided: joined.length - decided.length,
      only_in_first: first.length - joined.length,
      only_in_second: second.length - joined.length,
      warnings: [...strayLabels(firstPath, firsts, seconds), ...strayLabels(secondPath, seconds, firsts)],
    };
  });
}

/** Any text is a category, so a slip or a "?" would lower kappa unnoticed. */
function strayLabels(path: string, labels: string[], others: string[]): string[] {
  const known = new Set(['0', '1', ...others]);
  const stray = labels.filter((label) => !known.has(label));
  if (stray.length === 0) return [];
  const listed = stray.slice(0, 5).map(shown).join(', ') + (stray.length > 5 ? ', …' : '');
  return [`Only ${path} has the labels ${listed}, which count as disagreements. An empty label is left out.`];
}

async function readRatings(database: Database, path: string): Promise<Rating[]> {
  const ratings = new Map<string, Rating>();
  await readSheet(database, path, COLUMNS, (cells) => {
    const rating = { ...parseInstanceId(cells), label: decisionIn(cells.label) };
    const key = rowKey(rating);
    if (ratings.has(key) && ratings.get(key)?.label !== rating.label) {
      throw new BadRow(`${key} already has another label`);
    }
    ratings.set(key, rating);
  });
  return [...ratings.values()];
}

/** "Confirmed counts as the label standing and Label correction as rejected"; the other outcomes are no decisions. */
function decisionIn(cell: string | undefined): string | undefined {
  if (cell === undefined || !present(cell) || /^(n\/?a|nan|null)$/i.test(cell)) return undefined;
  if (/^-?\d+(\.\d+)?$/.test(cell)) return String(Number(cell));
  const word = columnKey(cell);
  if (!Object.hasOwn(OUTCOME_WORDS, word)) return String(asLabel(cell) ?? word);
  return { confirmed: '1', label_correction: '0' }[word];
}
