import { posix } from 'node:path';
import { quote } from 'shlex';
import { ancestorsOf } from '../../code/index.js';

export interface GoTree {
  paths: string[];
  read(path: string): string;
}

/** A module, and how the go command is run in it. */
export interface GoModule {
  /** Its folder in the tree. */
  root: string;
  /** Shell commands that go to the module and make it one that today's Go builds. */
  enter: string;
  /** For every go command that loads packages. */
  flags: string;
}

/** Since 1.14 a vendor folder needs a list, and since 1.22 each turn of a loop has its own variable. */
const BEFORE_MODULES = '1.13';
/** What Go assumes of a go.mod that names no version. */
const UNSTATED = '1.16';

/** The module of a package's folder. A project from before modules is made into one. */
export function moduleAt(folder: string, tree: GoTree): GoModule {
  const has = (path: string): boolean => tree.paths.includes(posix.normalize(path));
  // A go.mod among vendored code is its authors', and no module of this project.
  const above = ancestorsOf(`${folder}/go.mod`).filter((one) => !/(^|\/)vendor(\/|$)/.test(one));
  const root = ['.', ...above].sort((a, b) => b.length - a.length).find((one) => has(`${one}/go.mod`));
  if (root === undefined) {
    const manifest = `module ${importPathOf(tree)}\\ngo ${BEFORE_MODULES}\\n`;
    const vendored = tree.paths.some((path) => path.startsWith('vendor/'));
    return {
      root: '.',
      enter: `printf ${quote(manifest)} >go.mod`,
      flags: vendored ? '-mod=vendor' : '-mod=readonly',
    };
  }
  const statesVersion = /^go\s+\d/m.test(tree.read(posix.join(root, 'go.mod')));
  const enter = `cd ${quote(root)}${statesVersion ? '' : ` && go mod edit -go=${UNSTATED}`}`;
  if (has(`${root}/vendor/modules.txt`)) return { root, enter, flags: '-mod=vendor' };
  // Outside a workspace, Go may add what an old go.sum lacks.
  const inWorkspace = ['.', ...above].some((one) => has(`${one}/go.work`));
  return { root, enter, flags: inWorkspace ? '-mod=readonly' : '-mod=mod' };
}

/** The prefix by which the project's files most often import its own folders. */
function importPathOf({ paths, read }: GoTree): string {
  const sources = paths.filter((path) => path.endsWith('.go') && !path.startsWith('vendor/'));
  const folders = new Set(sources.map((path) => posix.dirname(path)));
  const votes = new Map<string, number>();
  const vote = (name: string): unknown => votes.set(name, (votes.get(name) ?? 0) + 1);
  for (const path of sources) {
    const text = read(path);
    const imported = [...text.matchAll(/^(?:import)?[\s\w.]*"([\w-]+\.[\w./~-]+)"/gm)].map(
      ([, name = '']) => name,
    );
    // The tests of the root package import it by the whole path.
    const tested = posix.dirname(path) === '.' ? /^package (\w+)_test\b/m.exec(text)?.[1] : undefined;
    for (const name of imported) {
      if (tested && posix.basename(name).includes(tested)) vote(name);
      for (const prefix of ancestorsOf(name)) if (folders.has(name.slice(prefix.length + 1))) vote(prefix);
    }
  }
  return [...votes].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 'project';
}

/** The folder as the go command names it within its module. */
export function packageIn({ root }: GoModule, folder: string): string {
  return quote(`./${posix.relative(root, folder)}`);
}

/** The package that a test file or a file of test data belongs to. */
export function packageOfTest(path: string): string | undefined {
  const owner = /^(?:(.*?)\/)?testdata\//.exec(path);
  if (owner) return owner[1] ?? '.';
  return path.endsWith('_test.go') ? posix.dirname(path) : undefined;
}
