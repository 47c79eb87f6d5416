import { mkdir, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from 'shlex';
import { type CacheFolders, MEASURINGS, TOOLS, type Variables } from '../../ecosystems/index.js';
import { cacheDir, canonicalJson, sha256 } from '../../host/index.js';
import type { Mount } from '../../sandbox/index.js';
import type { Binding } from '../model/binding.js';
import { filesUnder } from './tree-view.js';
import type { Workbench } from './workbench.js';

/** What one attempt's builds may reuse. */
export interface BuildCache {
  /** The project's folder in the cache. */
  projectDir: string;
  /** Names the parent commit's tree. */
  revision: string;
  /** An agent's commands read what the project's builds left, and add only to their own session's cache. */
  sharing: boolean;
}

export interface OpenCache {
  mounts: Mount[];
  variables: Variables;
  /** A command that runs `setup`, or restores what it did to an equal tree. */
  keptSetup(setup: string): string;
}

const FOLDERS = { own: '/cache/own', shared: '/cache/shared' };

/** A build runs the project's code, which can write anything here, so no two repositories share a folder. */
export function projectCacheDir({ repo }: Pick<Binding, 'repo'>): string {
  return cacheDir('builds', sha256(repo).slice(0, 32));
}

/** `digests` are those of the files that differ from the parent commit's and that set-up may read, and `env` is the build's. */
export async function openBuildCache(
  bench: Workbench,
  { projectDir, revision, sharing }: BuildCache,
  { digests, env }: { digests: Record<string, string | null>; env: Variables },
): Promise<OpenCache> {
  const own = join(bench.dir, 'cache');
  const shared = join(projectDir, 'shared');
  for (const dir of [own, shared]) await mkdir(dir, { recursive: true });
  // Pruning takes first what has gone unused longest.
  await utimes(projectDir, new Date(), new Date());

  const folders: CacheFolders = { ...FOLDERS, sharing };
  const paths = [...new Set([...filesUnder(join(bench.pristine, 'src')), ...Object.keys(digests)])]
    .filter((path) => digests[path] !== null)
    .sort();
  const variables = MEASURINGS.map(({ building }) => building?.cacheVariables?.(folders, paths));

  const keptSetup = (setup: string): string => {
    const key = sha256(canonicalJson([revision, digests, setup, env, bench.toolchain]));
    const keepIn = sharing ? folders.shared : folders.own;
    return `sh ${TOOLS}/kept-setup.sh ${key} ${quote(setup)} ${keepIn} ${keepIn} ${folders.shared}`;
  };
  return {
    mounts: [
      { source: own, target: folders.own, mode: 'writable' },
      { source: shared, target: folders.shared, mode: sharing ? 'writable' : 'read-only' },
    ],
    variables: Object.assign({}, ...variables),
    keptSetup,
  };
}
