import { BadRow, readSheet, withDatabase } from '../../datasets/index.js';
import { InputError } from '../../errors/index.js';

const MAX_ROWS = 1000;
const NO_VALUE = /^([-–—]|n\/?a|#n\/a|null|none|nan)$/i;
/** What spreadsheets and people call a row that sums up the others, also in Excel's commoner languages. */
const SUMMARY_WORDS = [
  '(grand |sub-? ?)?totals?|sum|count|average|avg\\.?|mean|median|overall|all|Σ',
  'summe|gesamt(summe|ergebnis)?|ergebnis|mittelwert|durchschnitt',
  'total général|somme|moyenne|totale|totaal|suma|promedio|итого?|всего|合计|总计|汇总|合計|総計|集計|平均|합계',
].join('|');
const OF_ALL_MODELS = '( (of|over|across))?( all)?( \\d+)?( models)?';
const REMARK = '( ?\\(.*\\))?';
const TOTALS_ROW = new RegExp(`^[*_]*(${SUMMARY_WORDS})${OF_ALL_MODELS}${REMARK}[ :*_]*$`, 'i');
const DECIMAL = String.raw`(?:\d+[.,]?\d*|[.,]\d+)`;
const EXPONENT = String.raw`(?:e[-+]?\d+)?`;
const NUMBER = new RegExp(String.raw`^\+?(${DECIMAL}${EXPONENT})\s*(%?)$`, 'i');

export interface PublishedScore {
  model: string;
  type?: string;
  size?: string;
  file_f1: number | null;
  precision: number | null;
  recall: number | null;
  true_negative_rate: number | null;
}

export interface Published {
  scores: PublishedScore[];
  /** The protocol that they were measured under. */
  protocol: string;
  /** The ids of the tasks that they were measured on. Without them they are never ranked with ours. */
  tasks?: string[];
}

const COLUMNS = {
  required: { model: ['model', 'agent', 'system'], file_f1: ['file_f1', 'mean_file_f1', 'f1'] },
  optional: {
    type: ['type'],
    size: ['size'],
    precision: ['precision'],
    recall: ['recall'],
    true_negative_rate: ['true_negative_rate', 'tnr'],
  },
};

export async function readPublishedScores(path: string): Promise<PublishedScore[]> {
  let rows = 0;
  const read = await withDatabase({}, (database) =>
    readSheet(database, path, COLUMNS, (cells): PublishedScore | [] => {
      if (TOTALS_ROW.test(cells.model ?? cells.type ?? '')) return [];
      if (++rows > MAX_ROWS) throw new InputError(`${path}: more than ${MAX_ROWS} published scores`);
      if (!cells.model) throw new BadRow('the model has no name');
      const score = {
        file_f1: fractionOf('file_f1', cells.file_f1),
        precision: fractionOf('precision', cells.precision),
        recall: fractionOf('recall', cells.recall),
        true_negative_rate: fractionOf('true_negative_rate', cells.true_negative_rate),
      };
      if (score.file_f1 === null && score.true_negative_rate === null)
        throw new BadRow(`"${cells.model}" has neither file_f1 nor true_negative_rate`);
      return { model: cells.model, type: cells.type, size: cells.size, ...score };
    }),
  );
  const scores = read.flat();
  if (scores.length === 0) throw new InputError(`${path}: no scores stand below the header`);
  return scores;
}

/** No score reaches 1,000, so a comma can only be a decimal one. */
export function fractionOf(column: string, text: string | undefined): number | null {
  if (text === undefined || NO_VALUE.test(text)) return null;
  const [, digits, percent] = text.match(NUMBER) ?? [];
  const value = Number(digits?.replace(',', '.')) / (percent ? 100 : 1);
  if (!(value <= 1))
    throw new BadRow(`${column} is "${text}". Give a fraction such as 0.229, or a percentage such as 22.9%`);
  return Number(value.toPrecision(12));
}
