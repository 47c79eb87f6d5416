import type { OutputKind } from '../../host/index.js';
import type { FeedLine } from './feed-case.js';

const FEED_FIELDS: string[] = [
  'id',
  'aliases',
  'ecosystem',
  'cwe',
  'severity',
  'year',
  'repo',
  'vulnerable_sha',
  'fixed_sha',
  'package',
  'vulnerable_version',
  'fixed_version',
  'files',
  'fix_date',
  'dated_by',
] satisfies (keyof FeedLine)[];

/** People add their own cases and fields to a file of cases, and the next feed could not bring those back. */
export const FEED_OUTPUT: OutputKind = {
  name: 'an unedited feed of cases',
  recognizes: (text) => text.trim().split(/\n+/).every(isFeedLine),
};

function isFeedLine(line: string): boolean {
  const fields = Object.keys(JSON.parse(line) as object);
  return fields.includes('dated_by') && fields.every((field) => FEED_FIELDS.includes(field));
}
