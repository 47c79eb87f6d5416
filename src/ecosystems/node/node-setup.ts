import { z } from 'zod';
import { InputError } from '../../errors/index.js';
import { parseJson, readAsset } from '../../host/index.js';
import type { ProjectFiles, ProjectSetup, SetupClues } from '../project-setup.js';

const LOCK_FILE = 'package-lock.json';
const TAKES_A_PATH = /^(-[rR]|--(require|config|opts|package|file|ignore|exclude|reporter))$/;

const versions = z.record(z.string(), z.string()).default({});
const packageSchema = z.object({ dependencies: versions, devDependencies: versions, scripts: versions });

const readPackage = async (project: ProjectFiles): Promise<z.infer<typeof packageSchema>> =>
  parseJson(packageSchema, await project.read('package.json'), "the project's package.json");

interface DeclaredPackages {
  /** Both by name, with the versions that the two revisions allow. */
  runtime: Record<string, string>;
  development: Record<string, string>;
  /** What the tests import. */
  imported: Set<string | undefined>;
}

export async function declaredPackages({
  vulnerable,
  fixed,
  testCode,
}: SetupClues): Promise<DeclaredPackages> {
  const [before, after] = [await readPackage(vulnerable), await readPackage(fixed)];
  const imports = testCode.matchAll(/(?:require\(|from |import )\s*["']((?:@[\w.-]+\/)?\w[\w.:-]*)/g);
  const imported = new Set([...imports].map(([, name]) => name));
  const development = { ...before.devDependencies, ...after.devDependencies };
  return { runtime: { ...after.dependencies, ...before.dependencies }, development, imported };
}

export async function nodeSetup(clues: SetupClues): Promise<ProjectSetup> {
  const { vulnerable, extraPackages } = clues;
  const { runtime, development, imported } = await declaredPackages(clues);
  const { scripts } = await readPackage(vulnerable);
  const runner = runnerOf(imported, development);
  const dependencies = {
    ...runtime,
    ...Object.fromEntries(
      Object.entries(development).filter(([name]) => imported.has(name) || name === runner),
    ),
    // Older ones have no stream of results, or no report file.
    ...(runner === 'tape' && !/^\D*5/.test(development.tape ?? '') && { tape: '^4.17.0' }),
    ...(runner === 'mocha' && { mocha: '^10.8.2' }),
    ...Object.fromEntries(
      extraPackages.map((spec) => [spec.replace(/(?<=.)@.*/, ''), spec.match(/.@(.+)/)?.[1] ?? '*']),
    ),
  };
  const mochaOptions = `${await vulnerable.read('test/mocha.opts')} ${mochaCall(scripts)}`;
  const args = runner === 'mocha' ? mochaSuite(vulnerable, mochaOptions) : suitePaths(vulnerable);
  const script = readAsset('ecosystems/node/setup.sh');
  return {
    tests: { runner, args: runner === 'node' ? undefined : args },
    files: {
      'setup.sh': script.replace('npm ci', 'npm install --omit-lockfile-registry-resolved'),
      'package.json': `${JSON.stringify({ name: 'task', private: true, dependencies }, null, 2)}\n`,
    },
    pin: async (built) => ({ 'setup.sh': script, [LOCK_FILE]: await built.read(LOCK_FILE) }),
  };
}

function runnerOf(imported: Set<string | undefined>, development: Record<string, string>): string {
  if (imported.has('tape')) return 'tape';
  if (imported.has('node:test')) return 'node';
  if (development.mocha) return 'mocha';
  throw new InputError(
    'its tests use none of node:test, tape and Mocha. Write the task by hand, with tests.command in meta.json',
  );
}

function suitePaths({ paths }: ProjectFiles): string[] {
  const suites = paths.flatMap(
    (path) => path.match(/^(tests?|spec)(?=\/[^/]+\.[cm]?js$)|^tests?\.[cm]?js$/)?.[0] ?? [],
  );
  return [...new Set(suites)];
}

/** What follows `mocha` in the `test` script, or else in the first script that has it. */
function mochaCall(scripts: Record<string, string>): string {
  const calls = [scripts.test ?? '', ...Object.values(scripts)].map((script) =>
    script.match(/(?:^|[\s/_])mocha(?=\s|$)([^&;|>]*)/),
  );
  return calls.find(Boolean)?.[1] ?? '';
}

/** Of the project's own options for Mocha, those that say where its tests are. */
function mochaSuite(project: ProjectFiles, options: string): string[] {
  const words = options.replace(/["']/g, '').split(/\s+/);
  const named = words
    .filter((_word, index) => !TAKES_A_PATH.test(words[index - 1] ?? ''))
    .map((word) => word.replace(/^\.\/|\/$/g, ''))
    .filter(
      (word) =>
        /^[^-].*\*|^\*/.test(word) ||
        project.paths.some((path) => path === word || path.startsWith(`${word}/`)),
    );
  const paths = named.length > 0 ? [...new Set(named)] : suitePaths(project);
  return words.includes('--recursive') ? ['--recursive', ...paths] : paths;
}
