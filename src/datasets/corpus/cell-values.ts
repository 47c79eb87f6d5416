import { BadRow } from '../tables/bad-rows.js';

export type Label = 0 | 1;
export const SPLITS = ['train', 'valid', 'test'] as const;
export type Split = (typeof SPLITS)[number];

const POSITIVE = /^(1([.,]0+)?(e\+00)?|true|yes|vulnerable)$/i;
export const NEGATIVE = /^(0([.,]0+)?(e\+00)?|false|no|(non|not)[-_ ]?vulnerable|benign|safe|secure)$/i;

export function asLabel(cell: string | undefined): Label | undefined {
  const text = cell?.trim() ?? '';
  if (NEGATIVE.test(text)) return 0;
  return POSITIVE.test(text) ? 1 : undefined;
}

export function parseLabel(cell: string | undefined): Label {
  const label = asLabel(cell);
  if (label !== undefined) return label;
  throw new BadRow(cell?.trim() ? `the label ${shown(cell)} is neither 0 nor 1` : 'the label is missing');
}

/** Python writes a missing value as `None` or `nan`, R as `NA` and a spreadsheet as `#N/A`. */
export function present(cell: string | undefined): string | undefined {
  const text = cell?.trim();
  return text && !/^(None|nan|NaN|null|NULL|NA|#?N\/A|n\/a|\[\])$/.test(text) ? text : undefined;
}

/** pandas turns a column of whole numbers into `12.0` once it has a gap. */
export function parseId(cell: string | undefined): string {
  const text = cell?.trim();
  if (!text) throw new BadRow('the id is missing');
  if (/^\d[.,]\d+E\+\d+$/.test(text)) throw new BadRow(`a spreadsheet has rounded the id to ${text}`);
  return text.replace(/^(\d+)\.0$/, '$1');
}

/**
 * From one id, a JSON array or a Python list. Bare numbers count in a cell without words.
 * `NVD-CWE-Other` and `NVD-CWE-noinfo` name no category.
 */
export function parseCwes(cell = ''): string[] {
  const numbers = cell.matchAll(/\p{L}/u.test(cell) ? /CWE[-_ ]?(\d+)/gi : /(?<![-\d.])(\d+)(?:[.,]0+\b)?/g);
  return [...new Set([...numbers].map(([, number]) => `CWE-${Number(number)}`))];
}

export function parseCve(cell: string | undefined): string | undefined {
  return cell?.match(/CVE-\d{4}-\d+/i)?.[0].toUpperCase();
}

/** BigVul cut its commit ids out of URLs. What is left may be short or symbolic, and git resolves it. */
export function parseCommit(cell: string | undefined): string | undefined {
  return present(cell?.replace(/[?#].*/s, ''))?.replace(/%(5E|7E)/gi, decodeURIComponent);
}

/** From a cell or a file's name, such as `primevul_valid_paired.jsonl`. */
export function splitNamedIn(text: string): Split | undefined {
  const words = text.toLowerCase().split(/[^a-z]+/);
  const named = SPLITS.filter((split) => words.some((word) => SPLIT_WORDS[split].includes(word)));
  return named.length === 1 ? named[0] : undefined;
}

export const SPLIT_WORDS: Record<Split, string[]> = {
  train: ['train', 'training'],
  valid: ['valid', 'val', 'validation', 'dev'],
  test: ['test', 'testing'],
};

/** One of a closed set of words, however it is capitalised or spaced. */
export function parseWord<Word>(what: string, cell: string | undefined, words: Record<string, Word>): Word {
  const key = (cell ?? '')
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');
  if (Object.hasOwn(words, key)) return words[key] as Word;
  const choices = [...new Set(Object.values(words))].join(', ');
  throw new BadRow(`the ${what} ${cell ? `${shown(cell)} is not one of: ${choices}` : 'is missing'}`);
}

export function shown(cell: string): string {
  return JSON.stringify(cell.length > 60 ? `${cell.slice(0, 60)}…` : cell);
}
