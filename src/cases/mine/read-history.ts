import { dayOf } from '../formats/fields.js';
import { git, tryGit } from '../git/run-git.js';

/** Past this many bytes, a file is compared as a binary one, which keeps bundles and data out of memory. */
const PLAIN_DIFF = [
  '-c',
  'core.bigFileThreshold=1m',
  '-c',
  'core.quotePath=false',
  'diff-tree',
  '--stdin',
  '-r',
];
const NO_PROGRAMS = ['--no-ext-diff', '--no-textconv', '--no-renames', '--no-color'];
const NEW_PATH = /^\+\+\+ "?b\/(.*?)"?\t?$/m;

export interface Commit {
  sha: string;
  parents: string[];
  day: string;
  message: string;
}

export interface FileDiff {
  path: string;
  added: string[];
  removed: string[];
}

/** The commits that lead to `tip`, newest first. A first commit fixes nothing, and is left out. */
export async function listCommits(gitDir: string, tip: string): Promise<Commit[]> {
  const format = '--format=%x00%H%x00%P%x00%ct%x00%B%x00';
  const fields = (await git(gitDir, ['rev-list', '--encoding=UTF-8', '--min-parents=1', format, tip, '--']))
    .toString()
    .split('\0');
  const commits: Commit[] = [];
  // Each commit gives git's own header line and then our four fields.
  for (let at = 1; at + 3 < fields.length; at += 5) {
    const [sha = '', parents = '', seconds, message = ''] = fields.slice(at, at + 4);
    commits.push({ sha, parents: parents.split(' '), day: dayOf(new Date(Number(seconds) * 1000)), message });
  }
  return commits;
}

const againstFirstParent = (commits: Commit[]): string =>
  commits.map(({ sha, parents }) => `${sha} ${parents[0]}\n`).join('');

/** The paths that each commit changes. This needs no file's content. */
export async function changedPaths(gitDir: string, commits: Commit[]): Promise<Map<string, string[]>> {
  const output = await git(
    gitDir,
    [...PLAIN_DIFF, ...NO_PROGRAMS, '--raw', '-z'],
    againstFirstParent(commits),
  );
  const fields = output.toString().split('\0');
  const paths = new Map<string, string[]>();
  let current: string[] = [];
  for (let at = 0; at < fields.length; at++) {
    const field = fields[at] ?? '';
    if (field.startsWith(':')) current.push(fields[++at] ?? '');
    else {
      current = [];
      paths.set(field, current);
    }
  }
  return paths;
}

/** The lines that each commit changes. A commit is absent if the clone lacks one of its files. */
export async function changedLines(gitDir: string, commits: Commit[]): Promise<Map<string, FileDiff[]>> {
  if (commits.length === 0) return new Map();
  const args = [...PLAIN_DIFF, ...NO_PROGRAMS, '--unified=0'];
  const { exitCode, stdout } = await tryGit(gitDir, args, againstFirstParent(commits));
  if (exitCode !== 0) {
    if (commits.length === 1) return new Map();
    const half = commits.length >> 1;
    const first = await changedLines(gitDir, commits.slice(0, half));
    return new Map([...first, ...(await changedLines(gitDir, commits.slice(half)))]);
  }
  // In a patch, every line of content starts with a sign, so a bare id is git's own.
  const patches = stdout.toString().split(/\n(?=[0-9a-f]{40,64}\n)/);
  return new Map(patches.map((patch) => [patch.slice(0, patch.indexOf('\n')), fileDiffs(patch)]));
}

function fileDiffs(patch: string): FileDiff[] {
  return patch.split('\ndiff --git ').flatMap((file) => {
    const hunks = file.indexOf('\n@@ ');
    const path = hunks < 0 ? undefined : file.slice(0, hunks).match(NEW_PATH)?.[1];
    if (path === undefined) return [];
    const lines = file.slice(hunks).split('\n');
    const signed = (sign: string): string[] =>
      lines.flatMap((line) => (line[0] === sign ? line.slice(1) : []));
    return { path, added: signed('+'), removed: signed('-') };
  });
}
