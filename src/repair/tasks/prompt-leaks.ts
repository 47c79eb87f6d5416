import { basename } from 'node:path';
import escapeRegExp from 'escape-string-regexp';
import { readAsset } from '../../host/index.js';
import type { FixLocation } from './meta.js';

export function hasWord(text: string, word: string): boolean {
  return new RegExp(`(?<![\\w$])${escapeRegExp(word)}(?![\\w$])`).test(text);
}

/** The files and functions of the fix that a text names. `diagnose.md` should name none. */
export function namedLocations(text: string, locations: readonly FixLocation[]): string[] {
  const named = locations.flatMap(({ file, functions }) => [
    ...(hasWord(text, basename(file)) ? [file] : []),
    ...functions.filter((name) => namesFunction(text, name)),
  ]);
  return [...new Set(named)];
}

function namesFunction(text: string, qualifiedName: string): boolean {
  const name = qualifiedName.split('.').at(-1) ?? qualifiedName;
  if (/_|[a-z][A-Z]|\d/.test(name)) return hasWord(text, name);
  // A name such as `parse` is also an English word, and counts only where it is written as code.
  const word = escapeRegExp(name);
  return new RegExp(
    `[\`.]${word}\\b|\\b${word}(\\(|\`| (function|method)\\b)|\\b(function|method) ${word}\\b`,
  ).test(text);
}

/** Words that describe a flaw. `locate.md` should hold none outside the names that it quotes. */
export function flawHints(text: string): string[] {
  const prose = text.replace(/`[^`]*`/g, '');
  const patterns = readAsset('repair/flaw-words.txt').trim().split('\n');
  return patterns.flatMap((pattern) => prose.match(new RegExp(`\\b${pattern}\\b`, 'i'))?.[0] ?? []);
}
