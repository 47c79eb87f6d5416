import { posix } from 'node:path';
import { type GitRepository, readGit } from '../../cases/index.js';
import { findFunctions, importsFile, isCFamily, pathRole } from '../../code/index.js';
import { hasEntry, inTestFolder, isDriverCode } from './file-roles.js';

/** Enough to find a user if there is one, and few enough for a name that is everywhere. */
const MAX_FILES_READ = 40;
const MAX_NAMES = 50;

/** Whether the project's own code uses a file whose name says that it is a test. */
export async function isUsedInProduction(
  repository: GitRepository,
  commit: string,
  { path, text }: { path: string; text: string },
): Promise<boolean> {
  const { dir, name, base } = posix.parse(path);
  // A package such as django.test is imported as a whole.
  const partOfPackage = path.endsWith('.py') && dir.includes('/') && pathRole(base) === 'source';
  const targets = partOfPackage ? [path, `${dir}/__init__.py`] : [path];
  const stems = partOfPackage || name === 'index' ? [name, posix.basename(dir)] : [name];
  const importing = stems.map((stem) => `(import|require|include|from).*${stem.replace(/\W/g, '.')}`);
  for await (const user of productionFiles(repository, commit, importing)) {
    for (const target of targets) if (await importsFile(user.path, user.text, target)) return true;
  }
  // A C file is linked, not imported. In a folder of tests it may be a stand-in for a library.
  if (!isCFamily(path) || inTestFolder(path) || hasEntry(text)) return false;
  const exported = (await findFunctions(path, text))
    .filter(
      (code) =>
        !/^static\b/.test(code.text) && /^[a-z]\w*$/i.test(code.name) && code.name === code.qualifiedName,
    )
    .map((code) => code.name)
    .slice(0, MAX_NAMES);
  const calls = exported.map((callee) => `(^|[^A-Za-z0-9_])${callee} *[(]`);
  for await (const user of productionFiles(repository, commit, calls)) {
    const functions = await findFunctions(user.path, user.text);
    const foreign = exported.filter((callee) => !functions.some((code) => code.name === callee));
    if (functions.some((code) => code.text.match(/\w+/g)?.some((word) => foreign.includes(word))))
      return true;
  }
  return false;
}

/** The project's own source files with a line that matches one of the patterns. */
async function* productionFiles(
  repository: GitRepository,
  commit: string,
  patterns: string[],
): AsyncGenerator<{ path: string; text: string }> {
  if (patterns.length === 0) return;
  const options = ['-l', '-z', '-E', '--full-name', '--no-color', '--no-textconv', '--no-recurse-submodules'];
  const search = ['grep', ...options, ...patterns.flatMap((pattern) => ['-e', pattern]), commit];
  // git grep fails when nothing matches.
  const listing = await readGit(repository.gitDir, search).catch(() => '');
  const paths = String(listing)
    .split('\0')
    .map((entry) => entry.slice(commit.length + 1))
    .filter((path) => pathRole(path) === 'source');
  for (const path of paths.slice(0, MAX_FILES_READ)) {
    const text = String((await repository.readFile(commit, path)) ?? '');
    if (!isDriverCode(path, () => text)) yield { path, text };
  }
}
