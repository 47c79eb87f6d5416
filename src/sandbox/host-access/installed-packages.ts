import { existsSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { SetupError } from '../../errors/index.js';
import { memoizer, runProgram } from '../../host/index.js';
import { isWithin } from '../files/workspace.js';
import type { HiddenPackages } from '../sandbox.js';
import { hiddenSystemFolders, systemFolders } from './system-paths.js';
import type { Toolchain } from './toolchain.js';

/** Folders to show as empty, then what to show inside them again, then what to empty inside that. */
export interface PackageMasks {
  hidden: string[];
  kept: { source: string; target: string }[];
  hiddenInKept: string[];
}

export const NO_MASKS: PackageMasks = { hidden: [], kept: [], hiddenInKept: [] };

/** Where package managers install and cache, as patterns of `find -path`. `doc` has changelogs that tell of fixes. */
const PACKAGE_FOLDERS = [
  ...['site-packages', 'dist-packages', 'ensurepip/_bundled', 'share/python-wheels', '*conda*/pkgs'],
  ...['node_modules', 'share/nodejs', 'lib/nodejs', 'lib/*-linux-gnu/nodejs', 'share/javascript', '.cache'],
  ...['share/java', 'share/maven-repo', '.m2', '.gradle'],
  ...['share/gocode', 'pkg/mod', 'share/cargo', 'cargo/registry', 'cargo/git'],
  ...['share/rubygems-integration', 'share/gems', 'share/php', 'share/doc'],
].map((ending) => `*/${ending}`);
/** Headers and the source of Go, which only a compiler needs. */
const BUILD_SOURCES = ['*/include', '*/go/src', '*/go-1.*/src', '*/golang/src', '*/go/test', '*/go-1.*/test'];
/** Large trees that hold no packages. */
const NOT_SEARCHED = ['/usr/src', '*/locale', '*/man', '*/icons', '*/fonts', '*/zoneinfo', '*/lib/modules'];
const SEARCH_DEPTH = '9';

/** Debian's Node loads these from the folder of packages as it starts. */
const NODE_BUILTINS = ['acorn', 'acorn-walk', 'cjs-module-lexer', 'minimatch', 'undici'];
const DEBIAN_NODE_PACKAGES = '/usr/share/nodejs';

/** What hides the installed packages in the system's folders and in `mounted`, yet lets the toolchains run. */
export async function packageMasks(
  mounted: string[],
  toolchains: Toolchain[],
  { named = [], buildSources = false }: HiddenPackages,
): Promise<PackageMasks> {
  const found = (await Promise.all([...systemFolders(), ...mounted].map(packageFoldersIn))).flat();
  const unseen = hiddenSystemFolders();
  const folders = [...new Set(found)]
    .filter((path) => existsSync(path) && (buildSources || !/\/(include|src|test)$/.test(path)))
    .filter((path) => !unseen.some((folder) => isWithin(path, folder)));

  const needed = toolchains.flatMap(({ programs }) => programs).flatMap(neededBy);
  const builtins = NODE_BUILTINS.map((name) => join(DEBIAN_NODE_PACKAGES, name));
  const hidden = folders.filter((folder) => !needed.some((path) => isWithin(folder, path)));
  const kept = [...new Set([...needed, ...builtins])]
    .filter((path) => existsSync(path) && hidden.some((folder) => isWithin(path, folder)))
    .map((target) => ({ source: realpathSync(target), target }));
  return { hidden, kept, hiddenInKept: await copiesOf(named, needed) };
}

const searched = memoizer<string[]>();

function packageFoldersIn(root: string): Promise<string[]> {
  const wanted = anyPath([...PACKAGE_FOLDERS, ...BUILD_SOURCES]);
  const query = [...anyPath(NOT_SEARCHED), '-prune', '-o', ...wanted];
  return searched(root, () => findFolders(root, query));
}

function anyPath(patterns: string[]): string[] {
  return ['(', ...patterns.flatMap((pattern) => ['-o', '-path', pattern]).slice(1), ')'];
}

async function findFolders(root: string, query: string[]): Promise<string[]> {
  const args = ['-H', root, '-maxdepth', SEARCH_DEPTH, '-type', 'd', '(', ...query, '-prune', '-print0', ')'];
  const { stdout, stderr } = await runProgram('find', args, { env: { LC_ALL: 'C' } });
  // A folder that find cannot read, a command cannot read either. After any other complaint the list may be short.
  const complaint = stderr.split('\n').find((line) => line && !/Permission denied|No such file/.test(line));
  if (complaint) throw new SetupError(`${root} could not be searched for installed packages: ${complaint}`);
  return stdout.toString().split('\0').filter(Boolean);
}

/** The packages without which a program does not start. */
function neededBy(program: string): string[] {
  if (isWithin(program, DEBIAN_NODE_PACKAGES)) return [DEBIAN_NODE_PACKAGES];
  const nodePackage = /^.*?\/node_modules\/(@[^/]+\/)?[^/]+(?=\/)/.exec(program)?.[0];
  if (nodePackage) return [nodePackage];
  const prefix = dirname(dirname(program));
  // A tool such as Poetry has a virtual environment to itself.
  if (existsSync(join(prefix, 'pyvenv.cfg')) && !basename(program).startsWith('python')) return [prefix];
  return basename(program) === 'mvn'
    ? ['lib', 'boot'].flatMap((part) => linkedFrom(join(prefix, part)))
    : [program];
}

/** Debian's Maven is links to the system's jars. */
function linkedFrom(folder: string): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isSymbolicLink())
    .map(({ name }) => resolve(folder, readlinkSync(join(folder, name))));
}

async function copiesOf(names: string[], roots: string[]): Promise<string[]> {
  if (names.length === 0) return [];
  const homes = ['node_modules', 'nodejs', 'site-packages', '_vendor'];
  const literal = (name: string): string => name.replace(/[*?[\\]/g, '\\$&');
  const query = anyPath(names.flatMap((name) => homes.map((home) => `*/${home}/${literal(name)}`)));
  return (await Promise.all([...new Set(roots)].map((root) => findFolders(root, query)))).flat();
}
