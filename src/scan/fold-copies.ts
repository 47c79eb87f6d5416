import { posix } from 'node:path';
import { groupBy } from '../stats/index.js';
import type { Candidate } from './candidate.js';
import type { Sources } from './sources.js';
import type { WorkingTree } from './working-tree.js';

/** Of the longer file's distinct lines. A build rewrites imports and drops types, so not all are shared. */
const SHARED_BY_A_COPY = 0.7;
/** A project may have hundreds of files called `index`. Those nearest in size are compared. */
const MOST_COMPARED = 20;
const BUILT_FOLDER = /(^|[/_.-])(dist|build|out|gen|generated|cjs|esm|umd|copy|backup)([/_.-]|$)/i;
const SOURCE_FOLDER = /(^|\/)src\//;

/** Without what a formatter or a compiler would change. */
const bare = (line: string): string => line.replace(/[\s;'"]+/g, '');
const stemOf = (path: string): string => posix.parse(path).name;

/**
 * Moves each candidate in a copy of a file to the original, and makes one of those that then coincide. A copy
 * whose dangerous lines differ from the original's stays a candidate of its own.
 */
export async function foldCopies(
  candidates: Candidate[],
  { files }: WorkingTree,
  sources: Sources,
): Promise<Candidate[]> {
  const sizes = new Map(files.map(({ path, size }) => [path, size]));
  const named = candidates.map(({ path }) => path);
  const possible = [...new Set([...named, ...sources.own])];
  function rivalsOf(path: string): string[] {
    const distance = (other: string): number => Math.abs((sizes.get(other) ?? 0) - (sizes.get(path) ?? 0));
    return possible
      .filter((other) => stemOf(other) === stemOf(path) || distance(other) === 0)
      .filter((other) => byOriginality(other, path, sources) < 0)
      .sort((a, b) => distance(a) - distance(b))
      .slice(0, MOST_COMPARED)
      .sort((a, b) => byOriginality(a, b, sources));
  }
  async function inOriginal(candidate: Candidate): Promise<Candidate> {
    for (const original of rivalsOf(candidate.path)) {
      const moved = await moveTo(original, candidate, sources);
      if (moved) return moved;
    }
    return candidate;
  }

  const placed: Candidate[] = [];
  for (const candidate of candidates) placed.push(await inOriginal(candidate));
  return [...groupBy(placed, ({ cwe, path }) => `${cwe} ${path}`).values()].map((same) => ({
    ...(same.find(({ copies }) => copies.length === 0) ?? (same[0] as Candidate)),
    score: Math.max(...same.map(({ score }) => score)),
    copies: same.flatMap(({ copies }) => copies).sort(),
  }));
}

/** Sorts the file that people edit before those that are made from it. */
function byOriginality(a: string, b: string, { roleOf }: Sources): number {
  const marks = [
    (path: string): number => Number(roleOf(path) !== 'source'),
    (path: string): number => Number(BUILT_FOLDER.test(posix.dirname(path))),
    (path: string): number => Number(!SOURCE_FOLDER.test(path)),
    (path: string): number => path.length,
  ];
  const difference = marks.map((mark) => mark(a) - mark(b)).find(Boolean);
  return difference ?? Number(a > b) - Number(a < b);
}

/** The candidate with the original's path and line numbers, if its file is a copy of that one. */
async function moveTo(path: string, candidate: Candidate, sources: Sources): Promise<Candidate | undefined> {
  const copy = (await sources.lines(candidate.path)).map(bare);
  const original = (await sources.lines(path)).map(bare);
  const [ofCopy, ofOriginal] = [numbersByText(copy), numbersByText(original)];
  const shared = [...ofCopy.keys()].filter((text) => ofOriginal.has(text)).length;
  // With no lines to compare, nothing would show that a difference is harmless.
  const needed = candidate.lines?.length ? SHARED_BY_A_COPY : 1;
  if (shared < needed * Math.max(ofCopy.size, ofOriginal.size, 1)) return undefined;

  if (candidate.sinkLines && lacksCondition(ofCopy, ofOriginal)) return undefined;

  /** The nth line with some text is the original's nth with that text. It is 0 if there is none. */
  function counterpart(line: number): number {
    const text = copy[line - 1] ?? '';
    return ofOriginal.get(text)?.[ofCopy.get(text)?.indexOf(line) ?? 0] ?? 0;
  }
  const renumbered = (reason: string): string =>
    reason.replace(/ on line (\d+)/g, (_words, line) => ` on line ${counterpart(Number(line))}`);
  const lines = candidate.lines?.map(({ line, reason }) => ({
    line: counterpart(line),
    reason: renumbered(reason),
  }));
  const sinkLines = candidate.sinkLines?.map((sink) => ({ ...sink, line: counterpart(sink.line) }));
  const isAmiss =
    lines?.some(({ line, reason }) => line === 0 || reason.includes(' on line 0')) ||
    sinkLines?.some(({ line }) => line === 0);
  return isAmiss ? undefined : { ...candidate, path, lines, sinkLines, copies: [candidate.path] };
}

/** A stale copy may lack a guard that the original has gained. */
function lacksCondition(copy: Map<string, number[]>, original: Map<string, number[]>): boolean {
  const conditions = (file: Map<string, number[]>): number =>
    [...file.keys()].filter((text) => /^(if|unless|assert)/.test(text)).length;
  return conditions(copy) < conditions(original);
}

function numbersByText(lines: string[]): Map<string, number[]> {
  const numbers = lines.flatMap((text, index) => (text === '' ? [] : index + 1));
  return groupBy(numbers, (number) => lines[number - 1] as string);
}
