import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { errorMessage, SetupError } from '../../errors/index.js';
import { findProgram, memoizer, programOutput } from '../../host/index.js';
import { holdsPrivateFolder, isSystemPath } from './system-paths.js';

/** What a sandbox needs of the host to run one program. */
export interface Toolchain {
  /** For PATH. */
  binFolders: string[];
  /** The program and its interpreters, with links followed. */
  programs: string[];
  /** Mounted read-only, each at its own path. */
  paths: string[];
  /** The symbolic links that lead from PATH to the program. */
  links: { path: string; to: string }[];
}

/** The parts of a prefix that are software. The rest, such as `etc` or a project's own files, may hold secrets. */
const INSTALLED_PARTS = /^(s?bin|lib(32|64|exec)?|include|share|ssl|pyvenv\.cfg|Cellar|opt|.+-linux-gnu)$/;
/** A folder that has one of these is one product from top to bottom: Go, a JDK. */
const SELF_CONTAINED = ['pkg/tool', 'lib/jvm.cfg'];
const VERSION_MANAGERS = /(pyenv|rbenv|nodenv|goenv|asdf|mise)\/shims$|(volta)\/bin$/;

const resolved = memoizer<Toolchain>();

export function resolveToolchain(program: string): Promise<Toolchain> {
  const key = [program, process.env.PATH, process.cwd()].join('\0');
  return resolved(key, () => findToolchain(program));
}

async function findToolchain(program: string): Promise<Toolchain> {
  const found = findProgram(program);
  if (!found) {
    throw new SetupError(
      `${program} is needed in the sandbox but was not found. Install it and put it on PATH.`,
    );
  }
  const entry = await behindShim(found);
  const toolchain: Toolchain = { binFolders: [dirname(entry)], programs: [], paths: [], links: [] };
  let path = entry;
  while (lstatSync(path).isSymbolicLink()) {
    const to = resolve(realpathSync(dirname(path)), readlinkSync(path));
    toolchain.links.push({ path, to });
    // A virtual environment's interpreter is a link, and its packages lie beside the link.
    if (existsSync(join(path, '../../pyvenv.cfg'))) toolchain.paths.push(...installationOf(path));
    path = to;
  }
  toolchain.paths.push(...installationOf(path));
  toolchain.programs.push(path);

  const interpreter =
    isSystemPath(path) && !path.includes('/node_modules/') ? undefined : await interpreterOf(path);
  for (const needed of [interpreter, basePythonOf(path)]) {
    if (!needed || needed === program) continue;
    const { binFolders, programs, paths, links } = await findToolchain(needed);
    toolchain.programs.push(...programs);
    toolchain.binFolders.push(...binFolders);
    toolchain.paths.push(...paths);
    toolchain.links.push(...links);
  }
  return toolchain;
}

/** A version manager's stand-in needs the manager and its settings, so ask it for the real program. */
async function behindShim(path: string): Promise<string> {
  const folder = dirname(path);
  const [, shimmed, volta] = VERSION_MANAGERS.exec(folder) ?? [];
  const rustup = /^(cargo|rust(c|doc|fmt))/.test(basename(path)) && findProgram('rustup', folder);
  const name = shimmed ?? volta;
  const manager = rustup || (name && (findProgram(name, join(folder, '../bin')) ?? findProgram(name)));
  if (!manager) return path;
  try {
    return (await programOutput(manager, ['which', basename(path)])).trim();
  } catch (cause) {
    throw new SetupError(`${path} leads to no installed program: ${errorMessage(cause)}`, { cause });
  }
}

function installationOf(program: string): string[] {
  if (isSystemPath(program)) return [];
  if (program.startsWith('/nix/store/')) return ['/nix/store'];
  const nodePackage = /^.*\/node_modules\/(@[^/]+\/)?[^/]+(?=\/)/.exec(program)?.[0];
  if (nodePackage) return [nodePackage];
  // A Homebrew formula links against other formulas.
  const homebrew = /^(.*)\/Cellar\//.exec(program)?.[1];
  const prefix = homebrew ?? dirname(dirname(program));
  if (!(homebrew || /^s?bin$/.test(basename(dirname(program)))) || isSharedPrefix(prefix)) return [program];
  if (SELF_CONTAINED.some((part) => existsSync(join(prefix, part)))) return [prefix];
  return readdirSync(prefix)
    .filter((name) => INSTALLED_PARTS.test(name))
    .map((name) => join(prefix, name))
    .filter((path) => existsSync(path) && !holdsPrivateFolder(path));
}

/** A prefix that many programs share, with their data and credentials. */
function isSharedPrefix(prefix: string): boolean {
  return /\/\.(local|cargo)$/.test(prefix) || prefix === homedir() || prefix === '/';
}

/** The program that a script's first line names, if this machine has it. */
async function interpreterOf(path: string): Promise<string | undefined> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(256)).finally(() => file.close());
  const interpreter = /^#!\s*(?:\S*\/env\s+(?:-S\s+)?)?([^\s\0]+)/.exec(buffer.toString())?.[1];
  return interpreter && findProgram(interpreter) && interpreter;
}

/** A virtual environment made with `--copies` has no link to the Python whose library it uses. */
function basePythonOf(path: string): string | undefined {
  const config = join(path, '../../pyvenv.cfg');
  const home = existsSync(config) && /^home\s*=\s*(.+)$/m.exec(readFileSync(config, 'utf8'))?.[1];
  return home ? findProgram('python3', home.trim()) : undefined;
}
