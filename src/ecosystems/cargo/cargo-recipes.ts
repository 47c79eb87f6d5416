import { posix } from 'node:path';
import { join as shellWords } from 'shlex';
import { groupBy } from '../../stats/index.js';
import type { BuildRecipe, FixedProject } from '../measuring.js';
import { folderWith } from '../nearest-manifest.js';
import { inRuns, touchedTests } from '../touched-tests.js';
import { MANIFEST } from './cargo-dependencies.js';

export const TEST_FUNCTION = /^[ \t]*#\[(?:\w+::)*(?:rs)?test\b[\s\S]*?\bfn\s+(?<name>\w+)/gm;

/** Builds only the test programs that hold a test which the fix touched, and runs only those tests. */
export function cargoRecipes(project: FixedProject): BuildRecipe[] {
  const { paths, read, before } = project;
  const files = project.changed.filter((path) => path.endsWith('.rs') && paths.includes(path));
  const testsOf = (path: string): string[] => touchedTests(read(path), before(path), TEST_FUNCTION);
  const touched = files.filter((path) => testsOf(path).length > 0);
  // A fix that changes only the helpers or data of a test file leaves no single test to choose.
  const chosen = touched.length > 0 ? touched : files.filter((path) => project.tests.includes(path));
  const crates = [...groupBy(chosen, (path) => folderWith([MANIFEST], path, paths) ?? '.')].map(
    ([folder, own]) => ({
      manifest: posix.join(folder, MANIFEST),
      targets: [...new Set(own.map((path) => targetOf(posix.relative(folder, path), folder, paths)))],
      names: [...new Set(own.flatMap(testsOf))],
    }),
  );
  if (crates.length === 0) return [];
  const commands = crates.map(({ manifest, targets, names }) => ({
    test: shellWords(['cargo', 'test', '--manifest-path', manifest, ...targets]),
    groups: names.length > 0 ? inRuns(names) : [[]],
  }));
  return [
    {
      build: commands.map(({ test }) => `${test} --no-run`).join(' && '),
      runs: commands.flatMap(({ test, groups }) =>
        groups.map((names) => `${test} --no-fail-fast -- ${shellWords(['--test-threads=1', ...names])}`),
      ),
    },
  ];
}

/** Cargo's flag for the test program that holds a file. `path` is from the crate's folder. */
function targetOf(path: string, folder: string, paths: string[]): string {
  const has = (file: string): boolean => paths.includes(posix.join(folder, file));
  const [top, entry = '', ...deeper] = path.split('/');
  if (top !== 'tests')
    return has('src/lib.rs') && entry !== 'main.rs' && entry !== 'bin' ? '--lib' : '--bins';
  const name = entry.replace(/\.rs$/, '');
  const isProgram = deeper.length === 0 || has(`tests/${name}.rs`) || has(`tests/${name}/main.rs`);
  return isProgram ? `--test=${name}` : '--tests';
}
