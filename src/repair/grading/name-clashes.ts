import type { TestRun } from '../environment/test-sandbox.js';
import type { Changes, FileEntry } from '../patches/changes.js';

const CLASH = /(\w+) (?:redeclared in this block|already declared through import)/g;
const COMMENT = String.raw`//.*|/\*[^]*?\*/`;
const LITERAL = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`/.source;
/** Comments, literals and selectors are matched only to be passed over. */
const TOKEN = new RegExp(String.raw`${COMMENT}|${LITERAL}|\.{3}|\.?\w+`, 'g');

/**
 * Go's tests share their package's scope, so a patch may declare a name that a hidden test, which its
 * author cannot see, has too. Gives the patch with other names for those, or nothing if none clashed.
 */
export function withoutNameClashes(changes: Changes, { process, report }: TestRun): Changes | undefined {
  const output = [process.stdout, ...(report?.loadErrors.map(({ message }) => message) ?? [])].join('\n');
  const names = new Set([...output.matchAll(CLASH)].map(([, name]) => name));
  if (names.size === 0) return undefined;
  const renamed = (entry: FileEntry): FileEntry => {
    const text = entry.content
      .toString()
      .replace(TOKEN, (token) => (names.has(token) ? `${token}OfPatch` : token));
    return { ...entry, content: Buffer.from(text) };
  };
  return new Map(
    [...changes].map(([path, entry]) => [path, entry && path.endsWith('.go') ? renamed(entry) : entry]),
  );
}
