import type { Remedy } from '../../measuring.js';

/** An option of a project's build, and the argument that turns its feature off. */
export interface Feature {
  name: string;
  off: string;
}

const UNNEEDED = /^(docs?|docbook|documentation|doxygen|man|manpages?|benchmarks?|werror)$/;
/** These words of an option's name say nothing of what it needs. */
const FILLER = new Set(
  `with without enable disable use build have no support system external the and for lib libs library
  libraries shared static dir path prefix include config configure cmake error package version`.split(/\s+/),
);

/** What a failed step says that it lacks. The group is the text that names it. */
const COMPLAINTS = [
  /^CMake Error.*\n((?:(?: {2}.*)?\n)+)/gm,
  /^configure: error: ([\s\S]*)/gm,
  /^\S*meson\.build:[\d:]+ ERROR: (.*)/gm,
  /fatal error: '(.*)' file not found/g,
  /cannot find -l(\S+)/g,
];

/** Whether the option is for documentation, benchmarks or stricter warnings. */
export function isUnneeded({ name }: Feature): boolean {
  return UNNEEDED.test(wordsOf(name).at(-1) ?? '');
}

/** Turns off the features that are named after what the log says is missing. */
export function featuresLacking(log: string, features: Feature[]): Remedy[] {
  const complaints = COMPLAINTS.flatMap((pattern) => [...log.matchAll(pattern)].map(([, text]) => text));
  const lacking = new Set(wordsOf(complaints.join(' ')).map(stemOf));
  return features
    .filter(({ name }) => lacking.has(stemOf(subjectOf(name))))
    .map(({ off }) => ({ type: 'option', value: off }));
}

/** The features that are named in a symbol which the linker lacks, as `png` is in `imageFromPng`. */
export function featuresCalled<Each extends Feature>(log: string, features: Each[]): Each[] {
  const symbols = undefinedSymbols(log).join(' ');
  const called = new Set(wordsOf(symbols.replace(/(?<=[a-z])(?=[A-Z])/g, ' ')).map(stemOf));
  return features.filter(({ name }) => called.has(stemOf(subjectOf(name))));
}

export function undefinedSymbols(log: string): string[] {
  const references = [...log.matchAll(/undefined (?:reference to [`']|symbol: )(\w+)/g)];
  return [...new Set(references.map(([, name = '']) => name))];
}

/** The last telling word, since the project's own name comes first: `png` of `VIEWER_WITH_PNG_SUPPORT`. */
function subjectOf(name: string): string {
  return wordsOf(name).findLast((word) => !FILLER.has(word) && stemOf(word) !== '') ?? '-';
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[a-z\d]+/g) ?? [];
}

/** `libxml2`, `LibXml` and `xml` are one library. */
function stemOf(word: string): string {
  return word.replace(/^lib(?=.)|\d+$/g, '');
}
