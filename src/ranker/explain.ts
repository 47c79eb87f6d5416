import type { SummarizedFile } from './candidates.js';
import { lexicon } from './knowledge/lexicon.js';
import { lineOf, termOf } from './scan/file-summary.js';
import type { Dialect } from './scan/vocabulary.js';
import { type Passage, passageWeight } from './signals/passages.js';
import type { Question } from './signals/question.js';
import type { Shortlist } from './signals/shortlist.js';
import type { RankedFile, RankedLine, SinkLine } from './types.js';

const MOST_LINES = 5;
const GUARDED_DISCOUNT = 0.6;
const AMONG_THE_BEST = 5;

/** A term in words: `os.Open`, `exec()`, or "built query" for a pattern. */
function termName(hit: number, dialect: Dialect): string {
  const { spellings, terms } = lexicon();
  const term = spellings[dialect].get(termOf(hit)) ?? terms[termOf(hit)] ?? '';
  return term.startsWith('@')
    ? term.slice(1).replaceAll('-', ' ')
    : term.replace(/^[~^]/, '').replace(/\($/, '()');
}

function tellingSink({ sinks, source }: Passage): number | undefined {
  return sinks.find((hit) => lineOf(hit) >= lineOf(source)) ?? sinks[0];
}

function sinkLineOf(passage: Passage): SinkLine[] {
  const sink = tellingSink(passage);
  if (sink === undefined) return [];
  const { guard, source } = passage;
  return [
    { line: lineOf(sink), weight: passageWeight(passage), hasGuard: guard !== 0, hasInput: source !== 0 },
  ];
}

function lineOfPassage(passage: Passage, question: Question, nameOf: (hit: number) => string): RankedLine[] {
  const { guard, source, word } = passage;
  const sink = tellingSink(passage);
  const topic = question.families[0]?.[0].label;
  if (sink === undefined)
    return word ? [{ line: lineOf(word), reason: `words of ${topic}, such as "${nameOf(word)}"` }] : [];
  const owner = question.families.find(([family]) =>
    Object.values(family.sinks).some((terms) => terms.includes(termOf(sink))),
  );
  const parts = [
    `${owner?.[0].label ?? topic}: ${nameOf(sink)}`,
    ...(source ? [`outside input (${nameOf(source)}) on line ${lineOf(source)}`] : []),
    guard ? `a possible guard (${nameOf(guard)}) on line ${lineOf(guard)}` : 'no known guard nearby',
  ];
  return [{ line: lineOf(sink), reason: parts.join('; ') }];
}

/** The lines to read first in a file of the shortlist, and what speaks for the file. */
export function explain(
  shortlist: Shortlist,
  place: number,
  question: Question,
): Pick<RankedFile, 'lines' | 'reasons' | 'sink' | 'sinkLines'> {
  const { dialect } = shortlist.files[place] as SummarizedFile;
  const nameOf = (hit: number): string => termName(hit, dialect);
  const passages = shortlist.passages[place] ?? [];
  const weight = (passage: Passage): number =>
    passageWeight(passage) * (passage.guard ? GUARDED_DISCOUNT : 1);
  const sink = passages.some(({ sinks }) => sinks.length > 0);
  const lines = passages
    .filter(({ sinks, word }) => (sink ? sinks.length > 0 : word))
    .sort((a, b) => weight(b) - weight(a))
    .slice(0, MOST_LINES)
    .flatMap((passage) => lineOfPassage(passage, question, nameOf));

  const signal = (name: string): number => shortlist.columns[name]?.[place] ?? 0;
  const topic = question.families[0]?.[0].label;
  const sinks = [...new Set(passages.flatMap((passage) => passage.sinks.map(termOf)))]
    .slice(0, 4)
    .map(nameOf);
  const reasons = [
    sinks.length > 0 && `${topic}: ${sinks.join(', ')}`,
    signal('sinks.withSource') > 0 && 'reads outside input in the same function',
    signal('retrieval.name') > 0 && `its name suggests ${topic}`,
    signal('retrieval.ofLargest') > 0.5 && `its words are those of ${topic}`,
    signal('size.rank') <= AMONG_THE_BEST && 'among the files with the most logic',
    signal('graph.users') >= AMONG_THE_BEST && `used by ${signal('graph.users')} files`,
  ].filter((reason) => reason !== false);
  return {
    lines,
    sink,
    sinkLines: passages.flatMap(sinkLineOf),
    reasons: reasons.length > 0 ? reasons : ['ranked by its size, role and neighbours'],
  };
}
