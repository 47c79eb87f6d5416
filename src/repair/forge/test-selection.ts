import { findCwe, shortCweName } from '../../cwe/index.js';
import { missingNames, withoutFile } from '../../ecosystems/index.js';
import { readAsset } from '../../host/index.js';
import { hasWord } from '../tasks/prompt-leaks.js';

const COMMON_WORD = /^(tests?|works?|with|without|when|should|does|that|this|from|into|the|and|for|not)$/;
/** How programs refuse a word of their configuration or command line. */
const UNKNOWN_SETTING =
  /(?:(?:unknown|unrecogni[sz]ed|no such) (?:\w+ )?(?:directive|option|flag|setting|property|field|key|argument|parameter|command)s?|flag provided but not defined)[:\s\\'"`-]+(\w[\w-]*)/gi;

/** The files that the fix changes, joined, in each revision. */
export interface SourceTexts {
  vulnerable: string;
  fixed: string;
}

/**
 * The names that a failure is about, if only the fixed source has them. Such a test asks for the
 * maintainer's choice of names, which a correct fix need not share.
 */
export function namesFromFix(message: string, source: SourceTexts): string[] {
  const inCode = missingNames(message).filter(
    (name) => hasWord(source.fixed, name) && !hasWord(source.vulnerable, name),
  );
  // A setting's name stands in a string, and may be a word that the code used before.
  const timesQuoted = (text: string, name: string): number =>
    text.split(new RegExp(`['"\`]-*${name}['"\`,]`)).length;
  const settings = [...message.matchAll(UNKNOWN_SETTING)]
    .map(([, name = '']) => name)
    .filter((name) => timesQuoted(source.fixed, name) > timesQuoted(source.vulnerable, name));
  return [...new Set([...inCode, ...settings])];
}

export interface AdvisoryClues {
  /** The advisory's id and aliases. */
  ids: readonly string[];
  text?: string;
  filter?: RegExp;
  cwe: readonly string[];
  /** The two revisions are commits, so all that lies between them is the fix. Two releases differ by more. */
  areCommits: boolean;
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
  if (clues.areCommits) return 'it comes with the commit of the fix';
  if (clues.changedFunctions === 1) return 'the revisions differ in one function alone';
  const own = wordsOf(test.id.replace(/\[.*$/s, '').split('::').at(-1) ?? '');
  const weakness = clues.cwe.find((id) => namesOfWeakness(id).some((name) => isNamedFor(test.id, name)));
  if (weakness) return `it is named for ${weakness}`;
  const advisory = new Set(wordsOf(clues.text ?? ''));
  const shared = own.filter((word) => advisory.has(word));
  return shared.length >= 2 && shared.length * 2 > own.length
    ? `its name is in the advisory's words: ${shared.join(', ')}`
    : undefined;
}

/** MITRE's short name, and what testers call it. */
function namesOfWeakness(id: string): string[] {
  const ids = [id, ...(findCwe(id)?.parents ?? [])].map((one) => one.slice('CWE-'.length));
  const lines = readAsset('repair/forge/weakness-names.txt')
    .split('\n')
    .filter((line) => /^\d/.test(line));
  const usual = lines.flatMap((line) => {
    const [numbers = '', names = ''] = line.split(': ');
    return numbers.split(' ').some((number) => ids.includes(number)) ? names.split(', ') : [];
  });
  return [id, shortCweName(id), ...usual];
}

/** `test_reDoS_in_header` is named for `redos`, and `test_redose` is not. */
function isNamedFor(id: string, name: string): boolean {
  const own = withoutFile(id);
  const forms = [own, own.replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z])/g, '$1$3 $2$4')];
  return forms.some((form) => `-${spelling(form)}`.includes(`-${spelling(name)}`));
}

const spelling = (text: string): string => `${text.toLowerCase().replace(/[^a-z0-9]+/g, '-')}-`;

function wordsOf(text: string): string[] {
  const spaced = text.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  const words = spaced.match(/[a-z]{3,}/g)?.filter((word) => !COMMON_WORD.test(word));
  return [...new Set(words?.map((word) => word.replace(/(?<!s)s$/, '')))];
}
