import { posix } from 'node:path';
import { type SyntaxNode, withSyntaxTree } from '../../code/index.js';
import type { ProjectFiles, SetupClues } from '../project-setup.js';
import type { TestSettings } from '../test-runner.js';

const TEST_FILE = /(^|\/)(test[^/]*|[^/]*_tests?)\.py$/;
const FOUND_BY_PYTEST = /(^|\/)test_[^/]*\.py$|_test\.py$/;
const SETTINGS_FILES = ['pytest.ini', 'tox.ini', 'setup.cfg', 'pyproject.toml'];
const SCRIPT_FILES = ['tox.ini', 'Makefile', 'noxfile.py'];

/** The files that hold tests, without their helpers. */
export async function testFilesIn(
  project: ProjectFiles,
  among: readonly string[] = project.paths,
): Promise<string[]> {
  const files: string[] = [];
  for (const path of among.filter((one) => TEST_FILE.test(one) && !/^(docs?|examples?|vendor)\//.test(one)))
    if (/^\s*((async )?def test|class Test|class \w+\(.*Test)/m.test(await project.read(path)))
      files.push(path);
  return files;
}

export interface PythonRunner {
  settings: TestSettings;
  /** What the project's settings make the runner need. */
  packages: string[];
}

/** pytest, which also runs unittest's tests, unless the project has its own way and no use for it. */
export async function runnerOf(
  { vulnerable, testCode }: SetupClues,
  forTests: readonly string[],
): Promise<PythonRunner> {
  const { paths, read } = vulnerable;
  const joined = async (names: string[]): Promise<string> => (await Promise.all(names.map(read))).join('\n');
  const [settings, scripts] = [await joined(SETTINGS_FILES), await joined(SCRIPT_FILES)];
  const variables = toxVariables(await read('tox.ini'));
  const common = Object.keys(variables).length > 0 ? { variables } : {};
  const usesPytest = /\bpy\.?test\b/.test(settings + scripts) || /^\s*(import|from) pytest\b/m.test(testCode);
  const script = ['manage.py', 'runtests.py', 'tests/runtests.py'].find((path) => paths.includes(path));
  if (
    script &&
    /\bdjango\b/.test(await read(script)) &&
    !(usesPytest && forTests.includes('pytest-django'))
  ) {
    const options = script === 'manage.py' ? [script, 'test', '--noinput'] : [script];
    return { settings: { ...common, runner: 'django', options }, packages: [] };
  }
  if (!usesPytest && /-m unittest\b/.test(scripts)) {
    const args = await testFilesIn(vulnerable);
    return { settings: { ...common, runner: 'unittest', args }, packages: [] };
  }
  const measures = /--cov\b/.test(settings);
  const spreads = /\s(-n|--numprocesses)[ =]?(\d|auto|logical)/.test(settings);
  const options = [...(measures ? ['--no-cov'] : []), ...(spreads ? ['-n0'] : [])];
  // By itself pytest does not find a suite that is one `tests.py`.
  const unfound = paths.some((path) => FOUND_BY_PYTEST.test(path))
    ? []
    : paths.filter((path) => /(^|\/)tests?\.py$/.test(path));
  return {
    settings: {
      ...{ runner: 'pytest', ...common },
      args: unfound.length > 0 ? unfound : undefined,
      options: options.length > 0 ? options : undefined,
    },
    packages: [...(measures ? ['pytest-cov'] : []), ...(spreads ? ['pytest-xdist'] : [])],
  };
}

/** The plain values that tox sets for every environment. */
function toxVariables(text: string): Record<string, string> {
  const section = /^\[testenv\]\s*$([\s\S]*?)(?=^\[|(?![\s\S]))/m.exec(text)?.[1] ?? '';
  const block = /^set_?env\s*=(.*(?:\r?\n[ \t].*)*)/m.exec(section)?.[1] ?? '';
  const settings = [...block.matchAll(/^\s*([A-Z][A-Z\d_]*)\s*=\s*([^{}\r\n]+)$/gm)];
  const isOfTheProject = (name: string): boolean => !/^(PYTHON|PYTEST|COVERAGE|PIP)/.test(name);
  return Object.fromEntries(
    settings.flatMap(([, name = '', value = '']) => (isOfTheProject(name) ? [[name, value.trim()]] : [])),
  );
}

/** The tests of a file that `before` lacks or has in another form, and those that name a changed helper or value. */
export function touchedTests(path: string, text: string, before: string): Promise<string[]> {
  return withSyntaxTree(path, text, (root) => {
    const parts = partsOf(root);
    const touched = new Set(parts.filter((part) => !`${before}\n\n`.includes(`${part.text}\n`)));
    // A set's iterator also visits what is added on the way.
    for (const { name } of touched) {
      if (name.startsWith('test')) continue;
      for (const other of parts) if (other.text.match(/\w+/g)?.includes(name)) touched.add(other);
    }
    return [...new Set([...touched].map(({ name }) => name).filter((name) => name.startsWith('test')))];
  });
}

/** The functions and assignments of a module and of its classes. */
function partsOf(scope: SyntaxNode | null): { name: string; text: string }[] {
  return (scope?.namedChildren ?? []).flatMap((node) => {
    const inner = node?.childForFieldName('definition') ?? node;
    if (inner?.type === 'class_definition') return partsOf(inner.childForFieldName('body'));
    const name = inner?.childForFieldName('name') ?? inner?.firstNamedChild?.childForFieldName('left');
    return node && name && !node.type.startsWith('import') ? { name: name.text, text: node.text } : [];
  });
}

/** The files beside or below a changed helper or data file, for a fix that changes no test itself. */
export function testsNear(changed: readonly string[], files: readonly string[]): string[] {
  const folders = changed.map((path) => posix.dirname(path));
  return files.filter((path) => folders.some((folder) => `${folder}/`.startsWith(`${posix.dirname(path)}/`)));
}
