import { join } from 'node:path';
import { z } from 'zod';
import type { Snapshot } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import { parseJson, readAsset, readText } from '../../host/index.js';
import { fileText, type ProjectSetup, type SetupClues } from '../project-setup.js';

const LOCK_FILE = 'package-lock.json';
const TAKES_A_PATH = /^(-[rR]|--(require|config|opts|package|file|ignore|exclude|reporter))$/;

const versions = z.record(z.string(), z.string()).default({});
const packageSchema = z.object({ dependencies: versions, devDependencies: versions, scripts: versions });

const readPackage = async (snapshot: Snapshot): Promise<z.infer<typeof packageSchema>> =>
  parseJson(packageSchema, await fileText(snapshot, 'package.json'), "the project's package.json");

export async function nodeSetup({
  vulnerable,
  fixed,
  testCode,
  extraPackages,
}: SetupClues): Promise<ProjectSetup> {
  const [before, after] = [await readPackage(vulnerable), await readPackage(fixed)];
  const imports = testCode.matchAll(/(?:require\(|from |import )\s*["']((?:@[\w.-]+\/)?\w[\w.:-]*)/g);
  const imported = new Set([...imports].map(([, name]) => name));
  const development = { ...before.devDependencies, ...after.devDependencies };
  const runner = imported.has('tape')
    ? 'tape'
    : imported.has('node:test')
      ? 'node'
      : development.mocha
        ? 'mocha'
        : undefined;
  if (!runner) {
    throw new InputError(
      'its tests use none of node:test, tape and Mocha. Write the task by hand, with tests.command in meta.json',
    );
  }
  const dependencies = {
    ...after.dependencies,
    ...before.dependencies,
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
  const mochaOptions = `${await fileText(vulnerable, 'test/mocha.opts')} ${mochaCall(before.scripts)}`;
  const args = runner === 'mocha' ? mochaSuite(vulnerable, mochaOptions) : suitePaths(vulnerable);
  const script = readAsset('repair/forge/node.sh');
  return {
    tests: { runner, args: runner === 'node' ? undefined : args },
    files: {
      'setup.sh': script.replace('npm ci', 'npm install --omit-lockfile-registry-resolved'),
      'package.json': `${JSON.stringify({ name: 'task', private: true, dependencies }, null, 2)}\n`,
    },
    pin: async ({ extras }) => ({ 'setup.sh': script, [LOCK_FILE]: await readText(join(extras, LOCK_FILE)) }),
  };
}

function suitePaths({ files }: Snapshot): string[] {
  const paths = files.flatMap(
    ({ path }) => path.match(/^(tests?|spec)(?=\/[^/]+\.[cm]?js$)|^tests?\.[cm]?js$/)?.[0] ?? [],
  );
  return [...new Set(paths)];
}

/** What follows `mocha` in the `test` script, or else in the first script that has it. */
function mochaCall(scripts: Record<string, string>): string {
  const calls = [scripts.test ?? '', ...Object.values(scripts)].map((script) =>
    script.match(/(?:^|[\s/_])mocha(?=\s|$)([^&;|>]*)/),
  );
  return calls.find(Boolean)?.[1] ?? '';
}

/** Of the project's own options for Mocha, those that say where its tests are. */
function mochaSuite(snapshot: Snapshot, options: string): string[] {
  const words = options.replace(/["']/g, '').split(/\s+/);
  const named = words
    .filter((_word, index) => !TAKES_A_PATH.test(words[index - 1] ?? ''))
    .map((word) => word.replace(/^\.\/|\/$/g, ''))
    .filter(
      (word) =>
        /^[^-].*\*|^\*/.test(word) ||
        snapshot.files.some(({ path }) => path === word || path.startsWith(`${word}/`)),
    );
  const paths = named.length > 0 ? [...new Set(named)] : suitePaths(snapshot);
  return words.includes('--recursive') ? ['--recursive', ...paths] : paths;
}
