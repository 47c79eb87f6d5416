import { languageOf } from '../../code/index.js';
import type { BodyMatch } from '../model/binding.js';
import { isSubsequence } from './inert-edits.js';

const C_LIKE = /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|\/\*[\s\S]*?\*\/|\/\/.*/g;
const PYTHON = /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|#.*/g;

export function withoutComments(path: string, text: string): string {
  return text.replace(
    languageOf(path) === 'python' ? PYTHON : C_LIKE,
    (_all, literal?: string) => literal ?? ' ',
  );
}

function codeLines(path: string, text: string): string[] {
  return withoutComments(path, text)
    .split('\n')
    .map((line) => line.replace(/\s+/g, ''))
    .filter(Boolean);
}

/** S1: how a dataset's text of a function differs from upstream's. */
export function matchBody(path: string, body: string, upstream: string): BodyMatch {
  const plain = (text: string): string => text.replaceAll('\r\n', '\n').trim();
  if (plain(body) === plain(upstream)) return 'identical';
  const [ours, theirs] = [codeLines(path, body), codeLines(path, upstream)];
  // Datasets often begin at the name, when the return type has a line of its own.
  const fromName = theirs.slice(
    Math.max(
      0,
      theirs.findIndex((line) => line.includes('(')),
    ),
  );
  if ([theirs, fromName].some((lines) => lines.join('') === ours.join(''))) return 'cosmetic';
  const cut = ours.length > 0 && (isSubsequence(ours, theirs) || theirs.join('').includes(ours.join('')));
  return cut ? 'truncated' : 'different';
}

/** The share of the body's lines that upstream's function has too. */
export function bodyOverlap(path: string, body: string, upstream: string): number {
  const theirs = new Set(codeLines(path, upstream));
  const ours = codeLines(path, body).filter((line) => /\w/.test(line));
  return ours.filter((line) => theirs.has(line)).length / Math.max(1, ours.length);
}
