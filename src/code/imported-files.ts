import { posix } from 'node:path';
import { languageOf } from './language.js';
import { ancestorsOf } from './test-names.js';

/** Files that only a test runner loads, whoever names them. */
const ONLY_FOR_A_RUNNER = /_test\.go$|(^|\/)(__mocks__|__snapshots__)\//;
const COMMENT_LINE = /^\s*(\/\/|\/?\*|#(?!\s*include)).*$/gm;
const QUOTED_PATH = /["'`]([\w@./-]+)["'`]/g;
const PYTHON_FROM = /^\s*from +([\w.]+) +import +(\([^)]*\)|.*)/gm;
const DOTTED_IMPORT = /^\s*import +(?:static +)?([\w., ]+)/gm;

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
    .map((path) => posix.join(folder, path).replace(/\.[cm]?js$|\/$/, ''));
  const computed = quoted.map((name) => `name:${name}`);
  const packages = languageOf(importer) === 'go' ? quoted.flatMap(tailsOf).map((tail) => `go:${tail}`) : [];
  const modules = dottedImports(code).flatMap((name) => modulePaths(name, importer));
  return [...files, ...computed, ...packages, ...[...scripts, ...modules].map((path) => `module:${path}`)];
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

/** Importing `a.b` loads `a` as well. Without leading dots, any folder above the importer may be the root. */
function modulePaths(name: string, importer: string): string[] {
  const dots = name.search(/[^.]/);
  const roots = dots > 0 ? [posix.join(importer, '../'.repeat(dots))] : ['', ...ancestorsOf(importer)];
  const parts = name.slice(dots).split('.');
  return roots.flatMap((root) => parts.map((_, index) => posix.join(root, ...parts.slice(0, index + 1))));
}
