import { posix } from 'node:path';
import { languageOf } from '../../code/index.js';

/** Files that only a test runner loads, whoever names them. */
const ONLY_FOR_A_RUNNER = /_test\.go$|(^|\/)(__mocks__|__snapshots__)\//;
const COMMENT_LINE = /^\s*(\/\/|\/?\*|#(?!\s*include)).*$/gm;
const QUOTED_PATH = /["'`]([\w@./-]+)["'`]/g;
const PYTHON_FROM = /^\s*from +([\w.]+) +import +(\([^)]*\)|.*)/gm;
const DOTTED_IMPORT = /^\s*import +(?:static +)?([\w., ]+)/gm;

/**
 * Of the candidates, those that the importers load, directly or through one another. A file that the
 * project's source loads is source, whatever its name suggests.
 */
export async function importedFiles(
  importers: readonly string[],
  candidates: readonly string[],
  read: (path: string) => Promise<string>,
): Promise<string[]> {
  const byName = new Map<string, string[]>();
  for (const path of candidates.filter((each) => !ONLY_FOR_A_RUNNER.test(each))) {
    for (const name of namesOf(path)) byName.set(name, [...(byName.get(name) ?? []), path]);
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
  const language = languageOf(path);
  if (language === 'go') return [`go:${posix.dirname(path)}`];
  const module = path.replace(/(\/(index|__init__))?\.\w+$/, '');
  const dotted = ['python', 'java', 'kotlin'].includes(language ?? '')
    ? module.replace(/^(.*\/)?(src(\/main\/\w+)?|lib)\//, '')
    : undefined;
  return [
    path,
    `module:${path.replace(/\.\w+$/, '')}`,
    `module:${module}`,
    ...(dotted ? [`module:${dotted}`] : []),
  ];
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

  const files = quoted.flatMap((path) => {
    const beside = posix.join(folder, path);
    // TypeScript names a module with the ending of its compiled file.
    return path.startsWith('.')
      ? [beside, `module:${beside.replace(/\.[cm]?js$|\/$/, '')}`]
      : path.includes('.')
        ? [beside]
        : [];
  });
  const packages = languageOf(importer) === 'go' ? quoted.flatMap(tailsOf).map((tail) => `go:${tail}`) : [];
  const modules = dottedImports(code).flatMap((name) => modulePaths(name, folder));
  return [...files, ...packages, ...modules.map((path) => `module:${path}`)];
}

/** `b/c` and `c` for `a/b/c`: the folders that a Go import could mean. */
function tailsOf(path: string): string[] {
  const segments = path.split('/');
  return segments.slice(1).map((_, index) => segments.slice(index + 1).join('/'));
}

function dottedImports(code: string): string[] {
  const firstWords = (list: string): string[] =>
    list.split(',').flatMap((item) => item.match(/[\w.]+/) ?? []);
  const from = [...code.matchAll(PYTHON_FROM)].flatMap(([, module = '', names = '']) =>
    firstWords(names).map((name) => (module.endsWith('.') ? module + name : `${module}.${name}`)),
  );
  return [...from, ...[...code.matchAll(DOTTED_IMPORT)].flatMap(([, list = '']) => firstWords(list))];
}

/** Importing `a.b` loads `a` as well. Leading dots count from the importer's folder. */
function modulePaths(name: string, folder: string): string[] {
  const dots = name.search(/[^.]/);
  const base = dots > 0 ? posix.join(folder, '../'.repeat(dots - 1)) : '';
  const parts = name.slice(dots).split('.');
  return parts.map((_, index) => posix.join(base, ...parts.slice(0, index + 1)));
}
