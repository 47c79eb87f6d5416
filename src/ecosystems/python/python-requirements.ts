import { parse as parseToml } from 'smol-toml';
import type { ProjectFiles, SetupClues } from '../project-setup.js';

/** Plugins that change how tests are run or shown, or that lint: no test needs them to pass. */
const UNWANTED_PLUGINS = new Set(
  'xdist randomly random-order sugar runner flake8 black ruff mypy checkdocs enabler pep8 cache clarity pretty json-report'
    .split(' ')
    .map((name) => `pytest-${name}`),
);
const MODULE_NAMES: Record<string, string> = {
  beautifulsoup4: 'bs4',
  pillow: 'pil',
  attrs: 'attr',
  pyopenssl: 'openssl',
  djangorestframework: 'rest_framework',
  'factory-boy': 'factory',
};

const MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|tox\.ini)$/;
const REQUIREMENTS_FILE = /^([^/]*requirements|(requirements|tests?)\/)[^/]*\.(txt|in)$/;
const RELEASE_METADATA = /^(PKG-INFO|(src\/)?[^/]+\.egg-info\/requires\.txt)$/;

export function declaresPackages(path: string): boolean {
  return [MANIFEST, REQUIREMENTS_FILE, RELEASE_METADATA].some((kind) => kind.test(path));
}

/** The packages that a file declares, by their normalised names. Versions are passed over: old pins no longer install. */
export function declaredPackages(path: string, text: string): string[] {
  return requirementLines(path, text).flatMap((line) => {
    const name = line.trim().match(/^([A-Za-z0-9][\w.-]*)\s*($|[[<>=!~;(#])/)?.[1];
    return name ? name.toLowerCase().replace(/[_.]+/g, '-') : [];
  });
}

/** The lines of a file that give a package a range, by the package's normalised name. */
export function declaredVersions(path: string, text: string): [name: string, line: string][] {
  return requirementLines(path, text).flatMap((line) => {
    const [, name, range] =
      /^([A-Za-z0-9][\w.-]*)(?:\[.*?\])?\s*((?:[<>=!~]=?\s*\d[\w.*]*,?\s*)+(?:;[^#\\]+)?)/.exec(
        line.trim(),
      ) ?? [];
    return name ? [[name.toLowerCase().replace(/[_.]+/g, '-'), `${name}${range?.trim()}`]] : [];
  });
}

/** What the project needs beside what its own metadata names: all of it, for an application. */
export async function runtimeRequirements(
  { vulnerable, fixed }: SetupClues,
  isPackage: boolean,
): Promise<string[]> {
  const namesIn = async (project: ProjectFiles, paths: string[]): Promise<string[]> =>
    (await Promise.all(paths.map(async (path) => declaredPackages(path, await project.read(path))))).flat();
  if (!isPackage) return namesIn(fixed, ['requirements.txt', 'requirements/base.txt']);
  // The fix may bring a dependency of its own.
  const manifests = ['pyproject.toml', 'setup.py'];
  const known = new Set(await namesIn(vulnerable, manifests));
  return (await namesIn(fixed, manifests)).filter((name) => !known.has(name));
}

function requirementLines(path: string, text: string): string[] {
  if (path === 'pyproject.toml') return tomlRequirements(parseToml(text), false);
  if (path === 'PKG-INFO') return [...text.matchAll(/^Requires-Dist: (.*)$/gm)].map(([, line = '']) => line);
  if (path === 'setup.py') {
    const lists = text.match(/(?:require\w*["']?\s*[=:]|["'](?:test|dev)\w*["']\s*:)\s*\[[^\]]*\]/gi) ?? [];
    return lists.flatMap((list) =>
      [...list.slice(list.indexOf('[')).matchAll(/["']([^"']+)["']/g)].map(([, line = '']) => line),
    );
  }
  if (path === 'setup.cfg' || path === 'tox.ini') {
    const values = text.matchAll(/^(?:deps|tests_require|tests?|testing|dev)[ \t]*=(.*(?:\r?\n[ \t].*)*)/gm);
    return [...values].flatMap(([, value = '']) => value.split('\n'));
  }
  return /requires?|requirements/.test(path) ? text.split('\n') : [];
}

/** Every list under a key that speaks of dependencies; Poetry has tables, with the names as keys. */
function tomlRequirements(value: unknown, inside: boolean): string[] {
  if (Array.isArray(value)) return inside ? value.filter((item) => typeof item === 'string') : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    inside && !Array.isArray(inner) ? [key] : tomlRequirements(inner, inside || /dependenc|^deps$/.test(key)),
  );
}

/** Of the declared packages, those that the tests import, and pytest's plugins. No name is guessed. */
export function packagesForTests(declared: readonly string[], testCode: string): string[] {
  const imports = testCode.matchAll(/^\s*(?:from|import)\s+(\w+(?:\.\w+)?)|importorskip\(["'](\w+)/gm);
  // `dogpile.cache` is a package's whole name, and `yaml.nodes` is part of one.
  const paths = [...imports].map(([, plain, optional]) => (plain ?? optional ?? '').toLowerCase());
  const imported = new Set(
    paths.flatMap((path) => [path.split('.')[0], path.replace(/(?<!^importlib)\./, '_')]),
  );
  const isImported = (name: string): boolean =>
    [MODULE_NAMES[name] ?? name, name.replace(/^(python-|py)/, '')].some((module) =>
      imported.has(module.replaceAll('-', '_')),
    );
  const needed = declared.filter((name) =>
    name.startsWith('pytest') ? name.includes('-') && !UNWANTED_PLUGINS.has(name) : isImported(name),
  );
  return [...new Set(needed)].sort();
}
