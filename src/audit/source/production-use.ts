import { posix } from 'node:path';
import type { Tree } from '../../cases/index.js';
import { findFunctions, importedFiles, isLinked, pathRole } from '../../code/index.js';
import { hasEntry, inTestFolder, isDriverCode } from './file-roles.js';

/** Enough to find a user if there is one, and few enough for a name that is everywhere. */
const MAX_FILES_READ = 40;
const MAX_NAMES = 50;

/** Whether the project's own code uses a file whose name says that it is a test. */
export async function isUsedInProduction(
  tree: Tree,
  { path, text }: { path: string; text: string },
): Promise<boolean> {
  const { dir, name, base } = posix.parse(path);
  // A package such as django.test is imported as a whole.
  const partOfPackage = path.endsWith('.py') && dir.includes('/') && pathRole(base) === 'source';
  const targets = partOfPackage ? [path, `${dir}/__init__.py`] : [path];
  const stems = partOfPackage || name === 'index' ? [name, posix.basename(dir)] : [name];
  const importing = stems.map((stem) => `(import|require|include|from).*${stem.replace(/\W/g, '.')}`);
  for await (const user of productionFiles(tree, importing)) {
    const read = async (file: string): Promise<string> => (file === user.path ? user.text : '');
    if ((await importedFiles([user.path], targets, read)).length > 0) return true;
  }
  // A C file is linked, not imported. In a folder of tests it may be a stand-in for a library.
  if (!isLinked(path) || inTestFolder(path) || hasEntry(text)) return false;
  const exported = (await findFunctions(path, text))
    .filter((code) => !/^static\b/.test(code.text))
    .filter((code) => /^[a-z]\w*$/i.test(code.name) && code.name === code.qualifiedName)
    .map((code) => code.name)
    .slice(0, MAX_NAMES);
  const calls = exported.map((callee) => `(^|[^A-Za-z0-9_])${callee} *[(]`);
  for await (const user of productionFiles(tree, calls)) {
    const functions = await findFunctions(user.path, user.text);
    const foreign = exported.filter((callee) => !functions.some((code) => code.name === callee));
    if (functions.some((code) => code.text.match(/\w+/g)?.some((word) => foreign.includes(word))))
      return true;
  }
  return false;
}

/** The project's own source files with a line that matches one of the patterns. */
async function* productionFiles(
  tree: Tree,
  patterns: string[],
): AsyncGenerator<{ path: string; text: string }> {
  const paths = (await tree.search(patterns)).filter((path) => pathRole(path) === 'source');
  for (const path of paths.slice(0, MAX_FILES_READ)) {
    const text = String((await tree.read(path)) ?? '');
    if (!isDriverCode(path, () => text)) yield { path, text };
  }
}
