import { z } from 'zod';
import { pathRole } from '../../code/index.js';
import { counted, parseJson, readAsset } from '../../host/index.js';
import type { FileDiff } from './read-history.js';

export const ADVISORY_ID = /\b(?:(?:CVE|PYSEC|RUSTSEC|GO)-(?:19|20)\d\d-\d+|GHSA(?:-[a-z\d]{4}){3})\b/gi;
/** GitHub's message for merging the private fork of an advisory. */
export const PRIVATE_FORK = /^Merge commit from fork\b/;
const CONDITION = /^\W*(?:else\s+|el)?(?:if|unless|assert)\b/;
const REFUSAL = /\b(?:throw|raise|return|abort|bail|panic)\b/;
const MAX_LINE = 500;
/** A squashed branch lists many changes, and a word far down says little about the whole. */
const MESSAGE_START = 1500;
const SMALL_FIX = { files: 3, lines: 60 };
const LARGE_CHANGE_LINES = 400;
/** A changelog that gains more ids is being written up after the fact. */
const MAX_IDS_IN_DIFF = 3;

/** A commit is proposed from this score on. */
export const PROPOSED_FROM = 4;

/** One thing that speaks for or against a commit being a security fix. */
export interface Sign {
  points: number;
  reason: string;
}

export interface Assessment {
  score: number;
  signs: Sign[];
  ids: string[];
  /** The weakness that the wording names, if it names one. */
  cwe: string[];
}

const words = z.string().transform((source) => new RegExp(`(?<![a-z\\d])(?:${source})(?![a-z])`, 'i'));
const anywhere = z.string().transform((source) => new RegExp(source, 'i'));
const lexiconSchema = z.object({
  weaknesses: z.array(z.tuple([z.string(), words])),
  strong: words,
  weak: words,
  fixing: words,
  routine: anywhere,
  guard: anywhere,
});
type Lexicon = z.infer<typeof lexiconSchema>;

let loaded: Lexicon | undefined;

function lexicon(): Lexicon {
  loaded ??= parseJson(lexiconSchema, readAsset('cases/security-words.json'), 'security-words.json');
  return loaded;
}

const sign = (points: number, reason: string | false | undefined): Sign[] =>
  reason ? [{ points, reason }] : [];

/** Weighs a commit's message and diff. `diffs` is empty when the clone lacks its files. */
export function assessCommit(message: string, diffs: readonly FileDiff[]): Assessment {
  const { weaknesses, strong, weak, fixing, routine } = lexicon();
  const start = message.slice(0, MESSAGE_START);
  const [subject = ''] = start.split('\n');
  const added = textOf(diffs.flatMap((diff) => diff.added));
  const removed = textOf(diffs.flatMap((diff) => diff.removed));

  const named = idsIn(message);
  const written = idsIn(added).filter((id) => !idsIn(removed).includes(id));
  const ids = named.length > 0 || written.length > MAX_IDS_IN_DIFF ? named : written;
  const weakness = (text: string): { cwe: string; word: string } | undefined =>
    weaknesses.flatMap(([cwe, pattern]) => text.match(pattern)?.map((word) => ({ cwe, word }))[0] ?? [])[0];
  const said = weakness(start);
  // A word that the diff also removes was there before, as in a project whose subject is that weakness.
  const shown = weakness(removed) ? undefined : weakness(added);
  const strongWord = said?.word ?? start.match(strong)?.[0];
  const weakWord = !strongWord && subject.match(weak)?.[0];
  const addedWord = shown?.word ?? (!strong.test(removed) && added.match(strong)?.[0]);

  const signs = [
    ...sign(6, named.length > 0 && `the message names ${named.join(', ')}`),
    ...sign(4, named.length === 0 && ids.length > 0 && `the diff names ${ids.join(', ')}`),
    ...sign(6, PRIVATE_FORK.test(subject) && "it merges an advisory's private fork"),
    ...sign(4, strongWord && `the message says "${strongWord}"`),
    ...sign(fixing.test(subject) ? 2 : 1, weakWord && `the subject says "${weakWord}"`),
    ...sign(3, addedWord && `the added lines say "${addedWord}"`),
    ...sign(-3, routine.test(subject) && 'the subject reads as routine work'),
    ...shapeSigns(diffs),
  ];
  const score = signs.reduce((total, { points }) => total + points, 0);
  const cwe = (said ?? shown)?.cwe;
  return { score, signs, ids, cwe: cwe ? [cwe] : [] };
}

/** A security fix is mostly a small change that adds a check. */
function shapeSigns(diffs: readonly FileDiff[]): Sign[] {
  const source = diffs.filter(({ path }) => ['source', 'template'].includes(pathRole(path)));
  const added = source.flatMap((diff) => diff.added);
  const removed = source.flatMap((diff) => diff.removed);
  const size = added.length + removed.length;
  if (size > LARGE_CHANGE_LINES) return sign(-2, `it changes ${counted(size, 'line')} of source`);
  if (size === 0 || size > SMALL_FIX.lines || source.length > SMALL_FIX.files) return [];
  const gains = (pattern: RegExp): boolean => {
    const count = (lines: string[]): number =>
      lines.filter((line) => pattern.test(line.slice(0, MAX_LINE))).length;
    return count(added) > count(removed);
  };
  const { guard } = lexicon();
  return [
    ...sign(1, gains(CONDITION) && gains(REFUSAL) && 'a small change adds a check that stops early'),
    ...sign(1, gains(guard) && `a small change adds "${textOf(added).match(guard)?.[0]}"`),
  ];
}

function textOf(lines: string[]): string {
  return lines.map((line) => line.slice(0, MAX_LINE)).join('\n');
}

function idsIn(text: string): string[] {
  const spelled = (id: string): string =>
    /^ghsa/i.test(id) ? `GHSA${id.slice(4).toLowerCase()}` : id.toUpperCase();
  return [...new Set(text.match(ADVISORY_ID)?.map(spelled))];
}
