import { parse } from 'csv-parse/sync';
import { findCwe } from '../../cwe/index.js';
import { errorMessage, InputError } from '../../errors/index.js';
import { readText } from '../../host/index.js';
import { sheetText } from '../../tables/index.js';
import type { Proposal } from './mine-history.js';

const COLUMNS = ['keep', 'cwe', 'commit', 'date', 'score', 'subject', 'reasons', 'files', 'advisories'];
const YES = /^(y|yes|x|true|1)$/i;
const NO = /^(n|no|false|0)$/i;
/** A spreadsheet would take a bare id such as 1234e56 for a number, but not a whole one with a letter before it. */
const COMMIT = /^(?:git:)?([0-9a-f]{7,64})$/i;

/** One row of a sheet that came back. `keep` is absent where nobody decided. */
export interface Review {
  sha: string;
  keep?: boolean;
  cwe: string[];
  advisories: string[];
}

export const reasonsOf = ({ signs }: Proposal): string[] =>
  signs.map(({ points, reason }) => (points < 0 ? `but ${reason}` : reason));

export function reviewSheet(proposals: readonly Proposal[]): string {
  const rows = proposals.map((proposal) => {
    const { cwe, sha, day, score, subject, files, ids } = proposal;
    return [
      '',
      cwe.join(' '),
      `git:${sha}`,
      day,
      score,
      subject,
      reasonsOf(proposal).join('; '),
      files.join(' '),
      ids.join(' '),
    ];
  });
  return sheetText([COLUMNS, ...rows]);
}

/** Reads the sheet as a spreadsheet saved it: with any of the usual separators, and rows above the header. */
export async function readReviewSheet(file: string): Promise<Review[]> {
  const lines = (await readText(file)).split(/\r\n?|\n/);
  const start = lines.findIndex((line) => /\bkeep\b/i.test(line) && /\bcommit\b/i.test(line));
  const delimiter = lines[start]?.match(/[,;\t|]/)?.[0];
  if (delimiter === undefined)
    throw new InputError(`${file}: not a sheet of \`cases mine\`, which has the columns keep and commit`);
  const [header = [], ...rows] = rowsOf(lines.slice(start).join('\n'), delimiter, file);
  const titles = header.map((title) => title.trim().toLowerCase());
  return rows.flatMap((row, index) => {
    const cell = (title: string): string => row[titles.indexOf(title)]?.trim() ?? '';
    const listIn = (title: string): string[] =>
      cell(title)
        .split(/[\s,;]+/)
        .filter(Boolean);
    const refusal = (cause: string): InputError =>
      new InputError(`${file}: row ${start + index + 2}: ${cause}`);
    const [keep, sha] = [cell('keep'), cell('commit').match(COMMIT)?.[1]];
    if (sha === undefined && !YES.test(keep)) return [];
    if (sha === undefined) throw refusal(`"${cell('commit')}" is not a commit`);
    if (keep !== '' && !YES.test(keep) && !NO.test(keep))
      throw refusal(`keep is "${keep}". Write yes or no.`);
    const cwe = listIn('cwe')
      .filter((word) => word.toUpperCase() !== 'CWE')
      .map((given) => {
        const known = findCwe(given);
        if (known) return known.id;
        throw refusal(`unknown CWE ${given}`);
      });
    return { sha, keep: keep === '' ? undefined : YES.test(keep), cwe, advisories: listIn('advisories') };
  });
}

function rowsOf(text: string, delimiter: string, file: string): string[][] {
  try {
    return parse(text, {
      delimiter,
      relax_column_count: true,
      relax_quotes: true,
      ltrim: delimiter !== '\t',
    });
  } catch (cause) {
    throw new InputError(`${file}: not valid CSV (${errorMessage(cause)})`, { cause });
  }
}
