import { posix } from 'node:path';
import {
  type CodeFunction,
  canParse,
  changedFunctions,
  type FileDefinition,
  fileDefinitions,
  findFunctions,
  isLinked,
  languageOf,
} from '../../code/index.js';

export interface Parsed {
  text: string;
  functions: CodeFunction[];
  definitions: FileDefinition[];
}

/** A file's text on both sides; empty where it is absent. */
export interface FileVersions {
  /** In the parent commit, unless the fix added it. */
  path: string;
  /** Where the fix renamed it. */
  fixedPath?: string;
  before: string;
  after: string;
}

export interface FunctionPair {
  before?: CodeFunction;
  after?: CodeFunction;
}

/** A file on both sides, parsed. */
export interface ParsedFile {
  path: string;
  fixedPath: string;
  before: Parsed;
  after: Parsed;
  changed: FunctionPair[];
  /** By the offset of a function that left this file: where it went. */
  moved: Map<number, { to: ParsedFile; code: CodeFunction }>;
}

/** The share of lines that a renamed file keeps, as in git. */
const LEAST_SIMILARITY = 0.5;

export async function parseFile(
  path: string,
  before: string,
  after: string,
  fixedPath: string = path,
): Promise<ParsedFile> {
  return {
    path,
    fixedPath,
    before: await parse(path, before),
    after: await parse(fixedPath, after),
    changed: await changedFunctions(path, before, after),
    moved: new Map(),
  };
}

async function parse(path: string, text: string): Promise<Parsed> {
  const functions = await findFunctions(path, text);
  return { text, functions, definitions: await fileDefinitions(path, text, functions) };
}

export async function parseFiles(files: FileVersions[]): Promise<ParsedFile[]> {
  const parsed: ParsedFile[] = [];
  for (const { path, before, after, fixedPath } of files)
    if (canParse(path)) parsed.push(await parseFile(path, before, after, fixedPath));
  return parsed;
}

/** By its new path, the old path of each source file that the fix renamed. */
export function findRenames(deleted: FileVersions[], added: FileVersions[]): Map<string, string> {
  const withLines = (path: string, text: string): { path: string; lines: Set<string> } => ({
    path,
    lines: new Set(text.match(/\S.*\w.*/g)?.map((line) => line.trim())),
  });
  const targets = added.filter(({ path }) => canParse(path)).map(({ path, after }) => withLines(path, after));
  const pairs = deleted.flatMap(({ path, before }) => {
    const { lines } = withLines(path, before);
    return targets
      .filter((target) => sameLanguage(path, target.path))
      .flatMap((target) => {
        const kept = [...lines].filter((line) => target.lines.has(line)).length;
        const similarity = kept / Math.max(1, lines.size, target.lines.size);
        const sameName = posix.basename(path) === posix.basename(target.path);
        const score = similarity + (sameName ? LEAST_SIMILARITY / 2 : 0);
        return score >= LEAST_SIMILARITY ? { from: path, to: target.path, score } : [];
      });
  });
  const renames = new Map<string, string>();
  const taken = new Set<string>();
  for (const { from, to } of pairs.sort((a, b) => b.score - a.score)) {
    if (renames.has(to) || taken.has(from)) continue;
    renames.set(to, from);
    taken.add(from);
  }
  return renames;
}

/** Pairs each function that left one file with the one that came to another. One that only moved is unchanged. */
export function followMoves(files: ParsedFile[]): void {
  const alone = (side: keyof FunctionPair): { file: ParsedFile; pair: FunctionPair; code: CodeFunction }[] =>
    files.flatMap((file) =>
      file.changed.flatMap((pair) =>
        pair[side] && !(pair.before && pair.after) ? { file, pair, code: pair[side] } : [],
      ),
    );
  const left = new Set(alone('before'));
  const arrived = new Set(alone('after'));
  const sameText = (a: CodeFunction, b: CodeFunction): boolean => a.name === b.name && a.text === b.text;
  const sameName = (a: CodeFunction, b: CodeFunction): boolean => a.qualifiedName === b.qualifiedName;
  for (const matches of [sameText, sameName]) {
    for (const from of left) {
      const fits = ({ file, code }: typeof from): boolean =>
        sameLanguage(from.file.path, file.path) && matches(from.code, code);
      const [to, other] = [...arrived].filter(fits);
      // A name alone says where a function went only if no other function has it.
      if (!to || (matches === sameName && (other || [...left].filter(fits).length > 1))) continue;
      left.delete(from);
      arrived.delete(to);
      from.file.moved.set(from.code.startOffset, { to: to.file, code: to.code });
      to.file.changed = to.file.changed.filter((pair) => pair !== to.pair);
      from.pair.after = to.code;
      if (matches === sameText) from.file.changed = from.file.changed.filter((pair) => pair !== from.pair);
    }
  }
}

function sameLanguage(a: string, b: string): boolean {
  return languageOf(a) === languageOf(b) || (isLinked(a) && isLinked(b));
}
