import { InputError } from '../../../errors/index.js';

const DEFAULT_LIMIT = '50GiB';
const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];

/** Bytes in a size such as `500M`, `20GiB` or `1.5 TB`. As with `du`, G and GiB are powers of 1,024 and GB of 1,000. */
export function parseSize(text: string, where: string): number {
  const [, amount, letter = '', suffix = ''] =
    text.trim().match(/^(\d+(?:\.\d+)?) *(?:([kmgt])(i?b)?|b)?$/i) ?? [];
  if (amount === undefined)
    throw new InputError(`${where}: "${text}" is not a size. Write it as 500MiB or 20GiB.`);
  const power = letter === '' ? 0 : 1 + 'kmgt'.indexOf(letter.toLowerCase());
  return Math.round(Number(amount) * (suffix.toLowerCase() === 'b' ? 1000 : 1024) ** power);
}

export function formatSize(bytes: number): string {
  const power = Math.max(
    0,
    UNITS.findLastIndex((_unit, index) => bytes >= 1024 ** index),
  );
  return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${UNITS[power]}`;
}

export function cacheLimit(): number {
  const text = process.env.VULNTRIAL_CACHE_LIMIT?.trim() || DEFAULT_LIMIT;
  return text === 'none' ? Number.POSITIVE_INFINITY : parseSize(text, 'VULNTRIAL_CACHE_LIMIT');
}
