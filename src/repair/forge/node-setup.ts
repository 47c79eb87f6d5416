import { join } from 'node:path';
import { z } from 'zod';
import type { Snapshot } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import { parseJson, readAsset, readText } from '../../host/index.js';
import { fileText, type ProjectSetup, type SetupClues } from './project-setup.js';

const LOCK_FILE = 'package-lock.json';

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
  const script = readAsset('repair/forge/node.sh');
  return {
    tests: { runner, args: runner === 'node' ? undefined : suitePaths(vulnerable) },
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
