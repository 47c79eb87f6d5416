import { missingNames, withoutFile } from '../../ecosystems/index.js';
import { hasWord } from '../tasks/prompt-leaks.js';

const COMMON_WORD = /^(tests?|works?|with|without|when|should|does|that|this|from|into|the|and|for|not)$/;

/**
 * The name that a failure is about, if only the fixed source has it. Such a test asks for the
 * maintainer's choice of names, which a correct fix need not share.
 */
export function nameFromFix(
  message: string,
  source: { vulnerable: string; fixed: string },
): string | undefined {
  return missingNames(message).find(
    (name) => hasWord(source.fixed, name) && !hasWord(source.vulnerable, name),
  );
}

export interface AdvisoryClues {
  /** The advisory's id and aliases. */
  ids: readonly string[];
  text?: string;
  filter?: RegExp;
  /** The two revisions differ by one commit, which is the fix. */
  oneCommit: boolean;
  /** In the whole difference between the revisions. */
  changedFunctions: number;
}

/** Why a test that goes from failing to passing belongs to the advisory. Nothing if no reason is known. */
export function whyItBelongs(test: { id: string; text: string }, clues: AdvisoryClues): string | undefined {
  const { filter } = clues;
  if (filter)
    return [test.id, withoutFile(test.id)].some((id) => filter.test(id)) ? 'the filter names it' : undefined;
  const cited = clues.ids.find((id) => spelling(`${test.id} ${test.text}`).includes(spelling(id)));
  if (cited) return `it cites ${cited}`;
  if (clues.oneCommit) return 'it comes with the commit of the fix';
  if (clues.changedFunctions === 1) return 'the revisions differ in one function alone';
  const own = wordsOf(test.id.replace(/\[.*$/s, '').split('::').at(-1) ?? '');
  const advisory = new Set(wordsOf(clues.text ?? ''));
  const shared = own.filter((word) => advisory.has(word));
  return shared.length >= 2 && shared.length * 2 > own.length
    ? `its name is in the advisory's words: ${shared.join(', ')}`
    : undefined;
}

const spelling = (text: string): string => `${text.toLowerCase().replace(/[^a-z0-9]+/g, '-')}-`;

function wordsOf(text: string): string[] {
  const spaced = text.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  const words = spaced.match(/[a-z]{3,}/g)?.filter((word) => !COMMON_WORD.test(word));
  return [...new Set(words?.map((word) => word.replace(/(?<!s)s$/, '')))];
}
