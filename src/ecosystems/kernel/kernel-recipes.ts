import { posix } from 'node:path';
import { quote } from 'shlex';
import { readAsset } from '../../host/index.js';
import type { BuildRecipe, FixedProject } from '../measuring.js';
import { conditionOfFile, conditionsOfChanges } from './build-conditions.js';
import { readKconfig } from './kconfig.js';
import { otherArchitecture } from './obstacles.js';
import { optionSolver } from './solve-options.js';

const SELFTESTS = 'tools/testing/selftests/';
const KUNIT_SUITE = /\bstruct\s+kunit_suite\s+\w+\s*=\s*\{[^}]*?\.name\s*=\s*"([^"]+)"/g;
const HAS_MAIN = /\b(main\s*\(|TEST_HARNESS_MAIN\b)/;
/** What `kernel configure` turns on beside the guest's file. */
const ALWAYS_ON = ['X86', 'X86_64', 'EXPERT', 'KASAN'];

/** The smallest kernel that holds the changed code, with the selftests and KUnit suites that the commit brings. */
export function kernelRecipe(project: FixedProject): BuildRecipe {
  const { audited, paths, read } = project;
  const runnable = audited.some((path) => !otherArchitecture(path));
  const tests = runnable ? project.tests : [];
  const selftests = tests.filter((path) => path.startsWith(SELFTESTS) && isProgram(path, read(path)));
  const suites = tests.filter((path) => !path.startsWith('tools/') && suitesIn(read(path)).length > 0);
  const fragments = selftests
    .map((path) => `${posix.dirname(path)}/config`)
    .filter((path) => paths.includes(path));
  const options = optionsFor(project, [...audited, ...suites]).map((name) => `CONFIG_${name}=y`);
  const command = (step: string, words: string[]): string =>
    ['kernel', step, ...new Set(words.map(quote))].join(' ');
  return {
    setup: command('configure', [...fragments, ...options]),
    build: command(
      'build',
      selftests.flatMap((path) => [path, ...filesUsedBy(path, project)]),
    ),
    runs: [
      ...selftests.map((path) => command('run', [path.replace(/\.c$/, '')])),
      ...suites.flatMap((path) => suitesIn(read(path))).map((name) => command('kunit', [name])),
    ],
    withDriver: { build: 'kernel build poc/driver.c', run: 'kernel run poc/driver' },
  };
}

function optionsFor({ audited, before, read }: FixedProject, sources: string[]): string[] {
  const inGuest = readAsset('ecosystems/kernel/guest.config').match(/(?<=^CONFIG_)\w+(?==y$)/gm) ?? [];
  const solve = optionSolver(readKconfig(read), new Set([...ALWAYS_ON, ...inGuest]));
  // The fix may have renamed or removed a file, and then only the parent's Makefiles name it.
  const conditions = [
    ...sources.map((path) => conditionOfFile(path, read(path) === '' ? before : read)),
    ...audited.flatMap((path) => conditionsOfChanges(before(path), read(path))),
  ];
  return [...new Set(conditions.flatMap((condition) => solve(condition) ?? []))].sort();
}

function suitesIn(text: string): string[] {
  return [...text.matchAll(KUNIT_SUITE)].map(([, name = '']) => name);
}

function isProgram(path: string, text: string): boolean {
  return path.endsWith('.c') ? HAS_MAIN.test(text) : /^#!.*sh\b/.test(text);
}

/** The files of a script's folder, and of the one above, that it names. A C file is named by its program. */
function filesUsedBy(script: string, { paths, read }: FixedProject): string[] {
  if (script.endsWith('.c')) return [];
  const words = new Set(read(script).match(/[\w.-]+/g));
  const folders = [posix.dirname(script), posix.dirname(posix.dirname(script))];
  return paths
    .filter((path) => path.startsWith(SELFTESTS) && folders.includes(posix.dirname(path)))
    .filter((path) => words.has(posix.basename(path, '.c')))
    .filter((path) => !path.endsWith('.c') || HAS_MAIN.test(read(path)));
}

const PLAIN_SETUP = /^kernel configure( (CONFIG_\w+=(y|m|n|\d+)|CC=(gcc|clang)(-\d+)?))*$/;
const PLAIN_BUILD = /^kernel build( poc\/\w[\w.-]*)*$/;

/** Such a plan only chooses options and has its files compiled, so its build runs none of its code. */
export function isPlainPlan(plan: { setup?: string; build?: string }, driverPaths: string[]): boolean {
  return (
    PLAIN_SETUP.test(plan.setup ?? '') &&
    PLAIN_BUILD.test(plan.build ?? '') &&
    driverPaths.every((path) => path.startsWith('poc/'))
  );
}
