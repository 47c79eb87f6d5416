import { cp, lstat, mkdir, readdir, readFile, realpath, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError } from '../../errors/index.js';
import { readText, sha256 } from '../../host/index.js';

export const META_FILE = 'meta.json';
export const SETUP_SCRIPT = 'setup.sh';
export const TEST_SCRIPT = 'run_tests.sh';
export const FIX_FILE = 'fix.patch';
export const DOCKERFILE = 'Dockerfile';
/** Holds the two revisions as zips, if no address has them. One is the fixed one, so no sandbox gets the folder. */
export const REVISIONS_FOLDER = 'vulntrial-revisions';
/** Of the folder in which forge works, and which it leaves when it makes no task. */
export const DRAFT_ENDING = '.draft';

const MAX_FILES = 50_000;
const MAX_DEPTH = 64;
const MAX_SCRIPT_BYTES = 16 * 2 ** 20;

/** What running the scripts by hand leaves in a task's folder. */
const LEFTOVER = /^(repo|\.venv|node_modules|__pycache__|\.pytest_cache|\.git|\.DS_Store|\.?report\.json)$/;
/** Files that a shell or its tools read, and cannot with a byte-order mark or CRLF. */
const PLAIN_TEXT = /\.(sh|json|txt|md)$|^Dockerfile$|^test_security\.py$/;

export function isHiddenTest(name: string): boolean {
  return /^(test_security|security[._]test|(Test)?Security(Test)?\.)/.test(name);
}

/** The names at the top of a task's folder. */
export async function taskEntries(dir: string): Promise<string[]> {
  const names = (await readdir(dir))
    .filter((name) => !LEFTOVER.test(name) && name !== REVISIONS_FOLDER)
    .sort();
  for (const name of names) await refuseOutsideLink(dir, name);
  return names;
}

/** Tasks may share files. A stranger's task must not bring other files of this machine into set-up. */
async function refuseOutsideLink(dir: string, path: string): Promise<void> {
  const where = join(dir, path);
  if (!(await lstat(where)).isSymbolicLink()) return;
  const target = await realpath(where).catch(() => '');
  if (!target.startsWith(join(dirname(await realpath(dir)), '/'))) {
    throw new InputError(
      `${where}: this link is broken, or leads out of the folder of tasks. Put a copy there.`,
    );
  }
}

export async function readScript(path: string): Promise<string> {
  return (await readText(path, MAX_SCRIPT_BYTES)).replace(/\r\n?/g, '\n');
}

/** Copies entries of a task's folder as a sandbox needs them: no links, plain text, scripts that run. */
export async function copyTaskEntries(dir: string, names: readonly string[], target: string): Promise<void> {
  await mkdir(target, { recursive: true });
  for (const name of names) {
    const [from, to] = [join(dir, name), join(target, name)];
    if (!PLAIN_TEXT.test(name)) await cp(from, to, { recursive: true, dereference: true });
    else await writeFile(to, await readScript(from), { mode: name.endsWith('.sh') ? 0o755 : 0o644 });
  }
}

export async function digestTaskEntries(dir: string, names: readonly string[]): Promise<string> {
  const lines: string[] = [];
  async function add(path: string): Promise<void> {
    const where = join(dir, path);
    if (lines.length > MAX_FILES || path.split('/').length > MAX_DEPTH) {
      throw new InputError(
        `${where}: a task's folder may hold ${MAX_FILES} files, ${MAX_DEPTH} folders deep`,
      );
    }
    await refuseOutsideLink(dir, path);
    const stats = await stat(where);
    if (stats.isDirectory()) for (const name of (await readdir(where)).sort()) await add(`${path}/${name}`);
    else if (!stats.isFile()) throw new InputError(`${where}: this is not a file`);
    else
      lines.push(
        `${path} ${sha256(PLAIN_TEXT.test(path) ? await readScript(where) : await readFile(where))}`,
      );
  }
  for (const name of names) await add(name);
  return sha256(lines.join('\n'));
}
