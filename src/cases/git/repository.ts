import { InputError } from '../../errors/index.js';
import { cacheDir, sha256, withoutCredentials } from '../../host/index.js';
import type { SourceOptions } from '../case.js';
import { findMirror, gitDirOf, isRemote, localPath } from './clone-location.js';
import { downloadHistory, downloadRevision } from './download.js';
import { git, tryGit } from './run-git.js';

export interface GitRepository {
  gitDir: string;
  /** The full id of a commit, downloaded first if need be. */
  resolve(revision: string): Promise<string>;
  parents(commit: string): Promise<string[]>;
  /** Downloads the recent history of these commits, if the clone is our own. */
  deepen(commits: string[]): Promise<void>;
  /** Nothing when the commit has no such file, or the clone lacks it. */
  readFile(commit: string, path: string): Promise<Buffer | undefined>;
}

export function parentsIn(commitText: string): string[] {
  return commitText.slice(0, commitText.indexOf('\n\n')).match(/(?<=^parent )\w+$/gm) ?? [];
}

/** A local path, a clone that `mirrors` finds, or our own clone of a URL. The user's clones are only read. */
export async function openRepository(repo: string, options: SourceOptions = {}): Promise<GitRepository> {
  const local = isRemote(repo) ? findMirror(repo, options.mirrors ?? []) : gitDirOf(localPath(repo));
  if (local === undefined && !isRemote(repo)) throw new InputError(`${repo} is not a git repository`);
  const gitDir = local ?? cacheDir('repositories', sha256(withoutCredentials(repo)).slice(0, 32));

  async function lookUp(revision: string): Promise<string | undefined> {
    const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`];
    const { exitCode, stdout } = await tryGit(gitDir, args);
    return exitCode === 0 ? stdout.toString().trim() : undefined;
  }

  async function resolve(revision: string): Promise<string> {
    let commit = await lookUp(revision);
    if (commit === undefined && local === undefined) {
      if (options.offline) {
        throw new InputError(
          `no local clone of ${withoutCredentials(repo)} has ${revision}, and --offline forbids downloads. Check --mirror.`,
        );
      }
      await downloadRevision(
        { gitDir, url: repo, revision },
        async () => (await lookUp(revision)) !== undefined,
      );
      commit = await lookUp(revision);
    }
    if (commit !== undefined) return commit;
    throw new InputError(
      `unknown commit ${revision} in ${local ?? withoutCredentials(repo)}${await whyNoParent(revision)}`,
      { code: 'unknown-commit' },
    );
  }

  /** A case's vulnerable revision defaults to `FIX^`, which the user never wrote. */
  async function whyNoParent(revision: string): Promise<string> {
    const child = revision.endsWith('^') ? await lookUp(revision.slice(0, -1)) : undefined;
    if (child === undefined) return '';
    return (await parents(child)).length > 0
      ? ': the clone is shallow. Run git fetch --unshallow in it'
      : ': the fix is a first commit, with no parent';
  }

  async function parents(commit: string): Promise<string[]> {
    // The commit's own text names its parents even at the edge of a shallow clone.
    const text = (await git(gitDir, ['cat-file', 'commit', await resolve(commit)])).toString();
    return parentsIn(text);
  }

  return {
    gitDir,
    resolve,
    parents,
    async deepen(commits) {
      if (local === undefined && !options.offline) await downloadHistory(gitDir, repo, commits);
    },
    async readFile(commit, path) {
      const object = `${await resolve(commit)}:${path}`;
      const { exitCode, stdout } = await tryGit(gitDir, ['cat-file', 'blob', object]);
      return exitCode === 0 ? stdout : undefined;
    },
  };
}
