import { posix } from 'node:path';
import { groupBy } from '../../stats/index.js';
import type { SarifArtifact, SarifRun } from './sarif-log.js';

const MAX_BASES = 8;

/** The path that a log means, relative to `root` if it lies there. */
export function artifactPath(artifact: SarifArtifact, run: SarifRun, root: string): string | undefined {
  let part = artifact.uri ? artifact : run.artifacts[artifact.index ?? -1]?.location;
  if (part?.uri === undefined) return undefined;
  const parts: string[] = [];
  for (; part && parts.length < MAX_BASES; part = run.originalUriBaseIds?.[part.uriBaseId ?? ''])
    parts.unshift(unescaped(part.uri ?? ''));
  return posix.relative(root, posix.resolve(root, ...parts));
}

/** Not every analyser escapes its paths, so a lone % stands for itself. */
function unescaped(uri: string): string {
  return uri
    .replace(/^file:(\/\/[^/]*)?/, '')
    .replace(/(%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString())
    .replaceAll('\\', '/');
}

/**
 * Finds the file of the tree that a log's path means. An analyser in a container sees the tree under
 * another folder, and one that reads Java classes names a file by its package alone.
 */
export function treePathFinder(paths: readonly string[]): (path: string) => string | undefined {
  const known = new Set(paths);
  const byName = groupBy(paths, (path) => posix.basename(path));
  return (path) => {
    if (known.has(path)) return path;
    const namesakes = byName.get(posix.basename(path)) ?? [];
    if (path.startsWith('../')) {
      if (/\/(node_modules|site-packages|pkg\/mod)\//.test(path)) return undefined;
      return namesakes.filter((file) => path.endsWith(`/${file}`)).sort((a, b) => b.length - a.length)[0];
    }
    const longer = namesakes.filter((file) => file.endsWith(`/${path}`));
    return longer.length === 1 ? longer[0] : undefined;
  };
}
