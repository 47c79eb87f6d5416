import {
  canParse,
  findFunctions,
  languageOf,
  lineChanges,
  type SyntaxNode,
  withSyntaxTree,
} from '../../code/index.js';
import { textOf } from '../patches/changed-lines.js';
import type { Changes } from '../patches/changes.js';
import type { FixLocation } from '../tasks/meta.js';
import { splitLines } from '../tools/edit-lines.js';
import { applyEdit, type Hunk, isDocstring, newnessIn, nodesIn, squeeze } from './new-code.js';
import { weakenings } from './weaken-conditions.js';

/** The maintainer's fix with one flaw put in. */
export interface Mutant {
  /** Where and what, as `index.js:12: the hunk is left out`. Lines are those of the fixed file. */
  change: string;
  changes: Changes;
}

/** A file of the fix, with the hunks of it that concern the fault. */
export interface FixedFile {
  path: string;
  before: string;
  after: string;
  hunks: Hunk[];
}

/** Nodes that change no behaviour, or without which the code only fails to load. */
const INERT = /comment$|^(import_(from_)?statement|import_declaration|use_declaration|type)$/;
const VERSION_LINE = /^[^\n]*version[^\n]*\d[^\n]*\n?$/i;

/** A release changes more than the fault. With `locations`, other files and other old functions are passed over. */
export async function fixedFiles(
  untouched: Changes,
  fix: Changes,
  locations?: readonly FixLocation[],
): Promise<FixedFile[]> {
  const files: FixedFile[] = [];
  for (const [path, entry] of fix) {
    const place = locations?.find(({ file }) => file === path);
    if (!entry || entry.mode === 'symlink' || entry.content.includes(0) || (locations && !place)) continue;
    const [before, after] = [textOf(untouched.get(path)), textOf(entry)];
    const functions = place?.functions.length ? await findFunctions(path, before) : [];
    const concernsFault = ({ before: { start, count } }: Hunk): boolean => {
      // Lines that are added just above a function are not in it.
      const around = functions.filter(
        ({ startLine, endLine }) => startLine < start + count && start <= endLine,
      );
      return (
        around.length === 0 || around.some(({ qualifiedName }) => place?.functions.includes(qualifiedName))
      );
    };
    files.push({ path, before, after, hunks: lineChanges(before, after).filter(concernsFault) });
  }
  return files;
}

/** The fix without each of its hunks, and with each of its new conditions weakened. */
export async function mutantsOf(fix: Changes, files: readonly FixedFile[]): Promise<Mutant[]> {
  const hunkMutants: Mutant[] = [];
  const conditionMutants: Mutant[] = [];
  for (const file of files) {
    const { path, after } = file;
    const seen = new Set([await behaviourOf(path, after)]);
    async function add(mutants: Mutant[], line: number, change: string, text: string): Promise<void> {
      const behaviour = await behaviourOf(path, text);
      if (seen.has(behaviour)) return;
      seen.add(behaviour);
      mutants.push({ change: `${path}:${line}: ${change}`, changes: withText(fix, path, text) });
    }
    for (const hunk of file.hunks.filter((each) => !setsVersion(file, each)))
      await add(hunkMutants, hunk.after.start, 'the hunk is left out', withoutHunk(file, hunk));
    for (const edit of await weakeningsOf(file))
      await add(conditionMutants, edit.line, edit.change, applyEdit(after, edit));
  }
  // Without its only hunk a fix is no fix, which every valid task catches.
  return [...(hunkMutants.length > 1 ? hunkMutants : []), ...conditionMutants];
}

export function withText(changes: Changes, path: string, text: string): Changes {
  return new Map(changes).set(path, { mode: changes.get(path)?.mode ?? 'file', content: Buffer.from(text) });
}

function linesOf(text: string, { start, count }: Hunk['after']): string[] {
  return splitLines(text).slice(start - 1, start - 1 + count);
}

function withoutHunk({ before, after }: FixedFile, hunk: Hunk): string {
  const { start, count } = hunk.after;
  return splitLines(after)
    .toSpliced(start - 1, count, ...linesOf(before, hunk.before))
    .join('');
}

function setsVersion({ before, after }: FixedFile, hunk: Hunk): boolean {
  const [old, current] = [linesOf(before, hunk.before).join(''), linesOf(after, hunk.after).join('')];
  const shape = (text: string): string => text.replace(/\d+/g, '');
  return VERSION_LINE.test(current) && shape(old) === shape(current);
}

async function weakeningsOf({
  path,
  before,
  after,
  hunks,
}: FixedFile): Promise<ReturnType<typeof weakenings>> {
  if (!canParse(path)) return [];
  const python = languageOf(path) === 'python';
  return withSyntaxTree(path, after, (root) =>
    weakenings({ nodes: nodesIn(root, hunks), isNew: newnessIn(before, hunks), before, python }),
  );
}

/** Equal for two texts that differ only in comments, layout, imports or annotations. */
async function behaviourOf(path: string, text: string): Promise<string> {
  function spell(node: SyntaxNode | null): string {
    if (!node || INERT.test(node.type) || isDocstring(node)) return '';
    if (node.childCount === 0 || node.type.includes('string')) return `${node.text} `;
    const inner = node.children.map(spell).join('');
    // In Python, only the tree tells where a block ends.
    return node.type === 'block' ? `{${inner}}` : inner;
  }
  return canParse(path) ? withSyntaxTree(path, text, spell) : squeeze(text);
}
