import { InvalidArgumentError, Option } from 'commander';

export function sinceOption(description = 'only the cases fixed on or after this day'): Option {
  return new Option('--since <date>', description).argParser(firstDay);
}

/** A year or a month stands for its first day. */
function firstDay(text: string): string {
  const day = /^\d{4}(-\d\d){0,2}$/.test(text) ? `${text}-01-01`.slice(0, 10) : '';
  const time = Date.parse(day);
  // Date takes February 30 for a day in March.
  if (!Number.isNaN(time) && new Date(time).toISOString().startsWith(day)) return day;
  throw new InvalidArgumentError('Give a date such as 2025-06-30, 2025-06 or 2025.');
}
