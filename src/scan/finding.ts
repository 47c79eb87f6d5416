import { type CodeFunction, findFunctions, range } from '../code/index.js';
import { memoizer, sha256 } from '../host/index.js';
import type { Candidate } from './candidate.js';
import { enclosingFunction } from './enclosing-function.js';
import type { Sources } from './sources.js';

const EXCERPTS = 3;
const EXCERPT_CHARS = 240;
/** A guard may bring a line of the same kind, such as a refusal that is sent, above the one that was accepted. */
const LINES_PUSHED_DOWN = 20;

/** A place to review. It is not a proven vulnerability. */
export interface Finding {
  /** Relative to the scanned folder. */
  path: string;
  cwe: string;
  /** Other weaknesses that the same lines may have. */
  other_cwes: string[];
  /** Files that repeat this one, and so this finding. */
  copies: string[];
  score: number;
  /** From 1, the most telling first. Empty when the agent names only the file. */
  lines: number[];
  excerpts: { line: number; text: string; reason: string }[];
  reasons: string[];
  /** Of the weakness, the path and the function: it lasts when code moves, and when a guard is added. */
  fingerprint: string;
  /** Of the weakness, the path and the text of each line that a baseline is to accept with the finding. */
  line_fingerprints: string[];
}

/** One line of a finding, as a baseline sees it. */
export interface JudgedLine {
  /** Its own comes first. The others are of the lines just below it, and of the finding's other weaknesses and copies. */
  fingerprints: string[];
  hasGuard: boolean;
  hasInput: boolean;
}

export interface Judged {
  finding: Finding;
  /** The finding's first line comes first. A finding with no lines has one, whose text is empty. */
  lines: JudgedLine[];
}

const digest = (...parts: string[]): string => sha256(parts.join('\0')).slice(0, 32);

/** `prefix` is the scanned folder's path in its repository, so a fingerprint is the same from any folder. */
export function findingMaker(sources: Sources, prefix: string): (candidate: Candidate) => Promise<Judged> {
  const parsed = memoizer<CodeFunction[]>();
  return async ({ path, cwe, otherCwes, copies, score, lines = [], reasons = [], sinkLines = [] }) => {
    const source = lines.length > 0 ? await sources.lines(path) : [];
    const shown = lines.length > 0 ? await sources.shownLines(path) : [];
    const places = lines.filter(
      ({ line }, index) => line <= source.length && lines.findIndex((other) => other.line === line) === index,
    );
    const numbers = places.map(({ line }) => line);
    const [first = 0] = numbers;

    function judge(line: number): JudgedLine {
      const next = sinkLines.find((sink) => sink.line > line)?.line ?? Infinity;
      const end = sinkLines.length > 0 ? Math.min(next, line + LINES_PUSHED_DOWN) : line + 1;
      const texts = range(line, end - 1).map((at) => (source[at - 1] ?? '').replace(/\s+/g, ''));
      const { hasGuard = false, hasInput = false } = sinkLines.find((sink) => sink.line === line) ?? {};
      const fingerprints = [cwe, ...otherCwes].flatMap((id) =>
        [path, ...copies].flatMap((file) => texts.map((text) => digest(id, prefix + file, text))),
      );
      return { fingerprints, hasGuard, hasInput };
    }
    const withInput = sinkLines.filter(({ hasInput }) => hasInput).map(({ line }) => line);
    const judged = [...new Set([first, ...numbers, ...withInput])].map(judge);
    const ofLines = [...new Set(judged.map(({ fingerprints }) => fingerprints[0] as string))];

    // A guard puts a line further down the list, so the fingerprint goes by the weight without it.
    const anchor = sinkLines.toSorted((a, b) => b.weight - a.weight)[0]?.line ?? first;
    const functions = anchor === 0 ? [] : await parsed(path, () => findFunctions(path, source.join('\n')));
    const finding = {
      path,
      cwe,
      other_cwes: otherCwes,
      copies,
      score: Number(score.toFixed(4)),
      lines: numbers,
      excerpts: places.slice(0, EXCERPTS).map(({ line, reason }) => ({
        line,
        text: (shown[line - 1] ?? '').trim().slice(0, EXCERPT_CHARS),
        reason,
      })),
      reasons,
      fingerprint: digest(
        cwe,
        prefix + path,
        anchor === 0 ? '' : enclosingFunction(source, functions, anchor),
      ),
      line_fingerprints: ofLines,
    };
    return { finding, lines: judged };
  };
}
