import { posix } from 'node:path';
import { quote } from 'shlex';
import type { BuildRecipe, FixedProject } from '../measuring.js';
import { moduleAt, packageIn, packageOfTest } from './go-modules.js';
import { touchedTests } from './touched-tests.js';

const MAX_PACKAGES = 4;

interface TestedPackage {
  folder: string;
  build: string;
  runs: string[];
}

/** All the packages whose tests the fix touched, and then each alone, since one may not compile before the fix. */
export function goRecipes(project: FixedProject): BuildRecipe[] {
  const packages = testedPackages(project);
  const groups =
    packages.length > 1 ? [packages, ...packages.map((one) => [one])] : packages.map((one) => [one]);
  return groups.map((group) => ({
    build: group.map(({ build }) => build).join(' && '),
    runs: group.flatMap(({ runs }) => runs),
  }));
}

/** For a build that the user gave, which leaves no test program where a recipe would. */
export function goTestRuns(project: FixedProject): string[] {
  return testedPackages(project).flatMap(({ build, runs }) => runs.map((run) => `${build} && ${run}`));
}

/** Those that hold a function under audit come first. */
function testedPackages(project: FixedProject): TestedPackage[] {
  const folders = [...new Set(project.tests.flatMap((path) => packageOfTest(path) ?? []))];
  const isAudited = (folder: string): boolean =>
    project.audited.some((path) => posix.dirname(path) === folder);
  return [...folders.filter(isAudited), ...folders.filter((folder) => !isAudited(folder))]
    .map((folder, index) => {
      const module = moduleAt(folder, project);
      const program = `/tmp/go-test-${index + 1}`;
      // Compiling is no part of a run, so that the time limit measures the test alone.
      const compile = `go test ${module.flags} -c -vet=off -o ${program} ${packageIn(module, folder)}`;
      const runs = touchedTests(folder, project).map((args) =>
        `cd ${quote(folder)} && ${program} ${args}`.trim(),
      );
      return { folder, build: `(${module.enter} && ${compile})`, runs };
    })
    .filter(({ runs }) => runs.length > 0)
    .slice(0, MAX_PACKAGES);
}
