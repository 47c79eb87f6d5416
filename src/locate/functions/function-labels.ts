import { type ListedFix, type Tree, textIn } from '../../cases/index.js';
import { rolesOfChange } from '../../code/index.js';
import { InputError } from '../../errors/index.js';
import { groupBy } from '../../stats/index.js';
import {
  hasFunctions,
  LANGUAGE_NAMES,
  type ListedFunction,
  listFunctions,
  plainText,
} from './list-functions.js';
import { ownCode } from './own-code.js';

const FILES_NAMED = 3;

interface Version {
  path: string;
  code: ListedFunction;
  own: string;
}

/**
 * The ids of the vulnerable tree's functions that the fix changed or removed, within the labelled files.
 * Throws, with the cause, if there is none.
 */
export async function functionLabels(fix: ListedFix, labelledFiles: readonly string[]): Promise<string[]> {
  const changed = fix.changes.map(({ path }) => path);
  const files = fix.after.files.filter(({ mode }) => mode !== 'symlink').map(({ path }) => path);
  const roleOf = await rolesOfChange(files, changed, (path) => textIn(fix.after, path));
  const readable = changed.filter((path) => hasFunctions(path) && roleOf(path) !== 'test');
  const labelled = new Set(labelledFiles);

  const before: Version[] = [];
  const after: Version[] = [];
  for (const path of readable.filter((path) => labelled.has(path) || roleOf(path) === 'source')) {
    before.push(...(await versionsIn(fix.before, path)));
    after.push(...(await versionsIn(fix.after, path)));
  }
  const inPlace = pairOff(before, after, ({ path, code, own }) => `${path} ${code.qualifiedName} ${own}`);
  const moved = pairOff(inPlace.before, inPlace.after, ({ code, own }) => `${code.name} ${own}`);
  const labels = moved.before.filter(({ path }) => labelled.has(path)).map(({ code }) => code.id);
  if (labels.length > 0) return [...new Set(labels)];

  const more = labelledFiles.length > FILES_NAMED ? ', …' : '';
  const where = `${labelledFiles.slice(0, FILES_NAMED).join(', ')}${more}`;
  const cause = labelledFiles.some(hasFunctions)
    ? `its fix changes the code of no existing named function outside tests (${where})`
    : `its fix changes no source in ${LANGUAGE_NAMES} (${where})`;
  throw new InputError(`${cause}. Score this case with --granularity file.`);
}

async function versionsIn(tree: Tree, path: string): Promise<Version[]> {
  const text = plainText(await textIn(tree, path));
  const own = await ownCode(path, text, await listFunctions(path, text));
  return [...own].flatMap(([code, own]) => (code.isTest ? [] : { path, code, own }));
}

/** What is left of each side once versions with the same key have been paired, one with one. */
function pairOff(
  before: Version[],
  after: Version[],
  keyOf: (version: Version) => string,
): { before: Version[]; after: Version[] } {
  const unpaired = groupBy(after, keyOf);
  const left = before.filter((version) => unpaired.get(keyOf(version))?.shift() === undefined);
  return { before: left, after: [...unpaired.values()].flat() };
}
