import { posix } from 'node:path';
import type { ListedTree } from '../cases/index.js';
import { languageOf, type PathRole, rolesAmong } from '../code/index.js';
import { groupBy, mean, quantile, sum } from '../stats/index.js';
import type { Tree } from './locators/locator.js';
import type { RepositoryFeatures } from './result.js';

type CodeByRole = ReadonlyMap<PathRole | undefined, Tree['files']>;

/** The regular files, each with its role. */
export function filesWithRoles(listed: ListedTree['files']): Tree['files'] {
  const files = listed.filter(({ mode }) => mode !== 'symlink');
  const roleOf = rolesAmong(files);
  return files.map(({ path, size, id }) => ({ path, size, id, role: roleOf(path) }));
}

/** Of such files, those that are code, by their role. */
export function codeByRole(files: Tree['files']): CodeByRole {
  return groupBy(files, ({ path, role }) => languageOf(path) && role);
}

/** What is known of a task before any agent runs, for the analysis of difficulty. */
export function repositoryFeatures(files: Tree['files'], kinds: CodeByRole): RepositoryFeatures {
  const bytesOf = (some: Tree['files']): number => sum(some.map(({ size }) => size));
  const source = (kinds.get('source') ?? []).toSorted((a, b) => b.size - a.size);
  const languages = [...groupBy(source, ({ path }) => languageOf(path))].sort(
    ([, a], [, b]) => bytesOf(b) - bytesOf(a),
  );
  const sizes = source.map(({ size }) => size);
  const depths = source.map(({ path }) => path.split('/').length - 1);
  return {
    language: languages[0]?.[0] ?? null,
    languages: languages.length,
    files: files.length,
    source_files: source.length,
    test_files: kinds.get('test')?.length ?? 0,
    folders: new Set(files.map(({ path }) => posix.dirname(path))).size,
    bytes: bytesOf(files),
    source_bytes: bytesOf(source),
    median_source_bytes: quantile(sizes, 0.5) || 0,
    max_depth: depths.reduce((deepest, depth) => Math.max(deepest, depth), 0),
    mean_depth: mean(depths) || 0,
    concentration: bytesOf(source.slice(0, 5)) / bytesOf(source) || 0,
  };
}
