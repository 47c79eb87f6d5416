import { sha256 } from '../../host/index.js';
import type { CacheFolders, Variables } from '../measuring.js';

const HEADER = /\.(h|hh|hpp|hxx|inc|inl)$/;

/** Has `compiler.sh` use ccache, where it is installed. `paths` are those of the tree that is built. */
export function compilerCacheVariables({ own, shared, sharing }: CacheFolders, paths: string[]): Variables {
  const storage = `file:${shared}/objects${sharing ? '' : '|read-only'}`;
  return {
    VULNTRIAL_CCACHE: 'yes',
    CCACHE_DIR: `${own}/ccache`,
    // This is the older name of remote storage, which newer versions still accept.
    CCACHE_SECONDARY_STORAGE: storage,
    ...(sharing && { CCACHE_REMOTE_ONLY: 'yes' }),
    // ccache would not notice a new header that hides another of its name.
    CCACHE_NAMESPACE: sha256(paths.filter((path) => HEADER.test(path)).join('\0')).slice(0, 16),
    // All source files have the same date, so only their content tells them apart.
    CCACHE_NOINODECACHE: 'yes',
    CCACHE_NOSTATS: 'yes',
  };
}
