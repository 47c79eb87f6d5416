import { posix } from 'node:path';
import { languageOf, moduleOf } from './language.js';

/** Files that only a test runner loads, whoever names them. */
const ONLY_FOR_A_RUNNER = /_test\.go$|(^|\/)(__mocks__|__snapshots__)\//;
const COMMENT_LINE = /^\s*(\/\/|\/?\*|#(?!\s*include)).*$/gm;
const QUOTED_PATH = /["'`]([\w@./-]+)["'`]/g;

/**
 * Of the candidates, those that the importers load, directly or through one another. A file that the
 * project's source loads is source, whatever its name suggests. With `byBareName`, a string that holds
 * only a file's or module's name counts too, as in an import whose path is computed.
 */
export async function importedFiles(
  importers: readonly string[],
  candidates: readonly string[],
  read: (path: string) => Promise<string>,
  { byBareName = false } = {},
): Promise<string[]> {
  const byName = new Map<string, string[]>();
  for (const path of candidates.filter((each) => !ONLY_FOR_A_RUNNER.test(each))) {
    const names = [...namesOf(path), ...(byBareName ? bareNamesOf(path) : [])];
    for (const name of names) byName.set(name, [...(byName.get(name) ?? []), path]);
  }
  if (byName.size === 0) return [];
  const found = new Set<string>();
  const queue = [...importers];
  for (const importer of queue) {
    if (languageOf(importer) === undefined && !importer.endsWith('package.json')) continue;
    for (const path of importsOf(importer, await read(importer)).flatMap((name) => byName.get(name) ?? [])) {
      if (!found.has(path)) queue.push(path);
      found.add(path);
    }
  }
  return [...found];
}

/** The names under which a file can be imported: its path, and for some languages its module's name. */
function namesOf(path: string): string[] {
  const withoutExtension = path.replace(/\.\w+$/, '');
  const asScript = [withoutExtension, withoutExtension.replace(/\/index$/, '')].map(
    (name) => `script:${name}`,
  );
  return [path, ...asScript, ...(moduleOf(path)?.imports?.namesOf(path) ?? [])];
}

function bareNamesOf(path: string): string[] {
  const { base, name, dir } = posix.parse(path);
  const dotted = posix
    .join(dir, name)
    .replace(/^src\//, '')
    .replaceAll('/', '.');
  // Source has many reasons to hold the word "test".
  return /^(tests?|spec|index)$/.test(name)
    ? []
    : [base, name, `.${name}`, path, dotted].map((form) => `name:${form}`);
}

function importsOf(importer: string, text: string): string[] {
  const code = text.replace(COMMENT_LINE, '');
  const folder = posix.dirname(importer);
  const quoted = [...code.matchAll(QUOTED_PATH)].map(([, path = '']) => path);
  // A manifest's scripts name tests; only its entry points are loaded.
  if (importer.endsWith('package.json'))
    return [...code.matchAll(/"(?:main|module|#[\w/-]+)"\s*:\s*"([^"]+)"/g)].map(([, path = '']) =>
      posix.join(folder, path),
    );

  const files = quoted.filter((path) => path.includes('.')).map((path) => posix.join(folder, path));
  // TypeScript names a module with the ending of its compiled file.
  const scripts = quoted
    .filter((path) => path.startsWith('.'))
    .map((path) => `script:${posix.join(folder, path).replace(/\.[cm]?js$|\/$/, '')}`);
  const computed = quoted.map((name) => `name:${name}`);
  const loaded = moduleOf(importer)?.imports?.loadedBy(importer, code) ?? [];
  return [...files, ...scripts, ...computed, ...loaded];
}
