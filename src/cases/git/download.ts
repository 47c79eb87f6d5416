import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { withoutCredentials } from '../../host/index.js';
import { git, gitComplaint, tryFetch } from './run-git.js';

const WAIT_AN_HOUR = { retries: 7200, factor: 1, minTimeout: 500 };

const DEEPENED_COMMITS = 500;

async function lockClone(gitDir: string): Promise<() => Promise<void>> {
  await mkdir(gitDir, { recursive: true });
  return lock(gitDir, { retries: WAIT_AN_HOUR, stale: 30_000, onCompromised: () => {} });
}

/** Brings the commits before these into our own shallow clone, so that git can tell which follows which. */
export async function downloadHistory(gitDir: string, url: string, commits: string[]): Promise<void> {
  if (!existsSync(join(gitDir, 'shallow'))) return;
  const release = await lockClone(gitDir);
  try {
    const refs = commits.map((commit) => `${commit}:refs/wanted/${commit}`);
    const depth = `--depth=${DEEPENED_COMMITS}`;
    const { exitCode, stderr } = await tryFetch(gitDir, [depth, '--no-tags', '--', url, ...refs]);
    if (exitCode !== 0)
      throw new Error(`cannot download ${withoutCredentials(url)}: ${gitComplaint(stderr)}`);
  } finally {
    await release();
  }
}

/** Brings `revision` into our own bare clone, unless `isPresent` says that it came meanwhile. */
export async function downloadRevision(
  { gitDir, url, revision }: { gitDir: string; url: string; revision: string },
  isPresent: () => Promise<boolean>,
): Promise<void> {
  const release = await lockClone(gitDir);
  try {
    await git(gitDir, ['init', '--quiet', '--bare']);
    if (await isPresent()) return;
    // A full commit id can be asked for alone, which spares the history of a large project.
    const commit = revision.match(/^[0-9a-f]{40}/)?.[0];
    if (commit) {
      await tryFetch(gitDir, ['--depth=2', '--no-tags', '--', url, `${commit}:refs/wanted/${commit}`]);
      if (await isPresent()) return;
    }
    const deepen = existsSync(join(gitDir, 'shallow')) ? ['--unshallow'] : [];
    const refs = ['refs/heads/*:refs/heads/*', 'refs/tags/*:refs/tags/*'];
    const { exitCode, stderr } = await tryFetch(gitDir, [...deepen, '--update-head-ok', '--', url, ...refs]);
    if (exitCode !== 0) {
      throw new Error(
        `cannot download ${withoutCredentials(url)}: ${gitComplaint(stderr)}. --mirror finds local clones.`,
      );
    }
  } finally {
    await release();
  }
}
