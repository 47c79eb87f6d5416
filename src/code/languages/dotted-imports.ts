import { posix } from 'node:path';
import { ancestorsOf } from '../ancestors.js';
import type { ImportRules } from './language-module.js';

const FROM_IMPORT = /^\s*from +([\w.]+) +import +(\([^)]*\)|.*)/gm;
const PLAIN_IMPORT = /^\s*import +(?:static +)?([\w., ]+)/gm;
const SOURCE_ROOT = /^(.*\/)?(src(\/main\/\w+)?|lib)\//;

/** Python and the JVM's languages name a file by its folders, joined with dots. */
export const dottedImports: ImportRules = {
  namesOf(path) {
    const module = path.replace(/(\/__init__)?\.\w+$/, '');
    return [module, module.replace(SOURCE_ROOT, '')].map((name) => `module:${name}`);
  },
  loadedBy: (path, code) =>
    dottedNames(code)
      .flatMap((name) => modulePaths(name, path))
      .map((name) => `module:${name}`),
};

function dottedNames(code: string): string[] {
  const firstWords = (list: string): string[] =>
    list.split(',').flatMap((item) => item.match(/[\w.]+/) ?? []);
  const from = [...code.matchAll(FROM_IMPORT)].flatMap(([, module = '', names = '']) =>
    firstWords(names).map((name) => (module.endsWith('.') ? module + name : `${module}.${name}`)),
  );
  return [...from, ...[...code.matchAll(PLAIN_IMPORT)].flatMap(([, list = '']) => firstWords(list))];
}

/** Importing `a.b` loads `a` as well. Without leading dots, any folder above the importer may be the root. */
function modulePaths(name: string, importer: string): string[] {
  const dots = name.search(/[^.]/);
  const roots = dots > 0 ? [posix.join(importer, '../'.repeat(dots))] : ['', ...ancestorsOf(importer)];
  const parts = name.slice(dots).split('.');
  return roots.flatMap((root) => parts.map((_, index) => posix.join(root, ...parts.slice(0, index + 1))));
}
