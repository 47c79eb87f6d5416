import { posix } from 'node:path';
import type { TaskLayout } from '../task-layout.js';

const OWN_MANIFEST = /^(packages\/[^/]+\/)?package\.json$/;
const MAX_MANIFESTS = 200;

/** Empty for a manifest that cannot be read: that is for the project's own tests to complain of. */
export function packageNameIn(manifest: string): string {
  try {
    return String(JSON.parse(manifest).name ?? '');
  } catch {
    return '';
  }
}

export const nodeLayout: TaskLayout = {
  path: ['repo/node_modules/.bin', 'node_modules/.bin'],
  kept: ['node_modules'],
  packageFolders: ['node_modules'],

  async ownPackages({ paths, read }) {
    const manifests = paths.filter((path) => OWN_MANIFEST.test(path)).slice(0, MAX_MANIFESTS);
    return (await Promise.all(manifests.map(read))).map(packageNameIn);
  },

  /** A dependency may bring another release of the project itself, as tape brings minimist. */
  async otherReleases({ paths, read }) {
    const ending = `/node_modules/${packageNameIn(await read('repo/package.json'))}/package.json`;
    return paths
      .filter((path) => `/${path}`.endsWith(ending))
      .map((path) => ({ type: 'folder', path: posix.dirname(path), own: 'repo' }));
  },
};
