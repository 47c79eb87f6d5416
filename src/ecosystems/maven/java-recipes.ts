import { posix } from 'node:path';
import { quote, join as shellWords } from 'shlex';
import { groupBy } from '../../stats/index.js';
import type { BuildRecipe, FixedProject } from '../measuring.js';
import { folderWith } from '../nearest-manifest.js';
import { inRuns, touchedTests } from '../touched-tests.js';
import { OTHER_BUILD_FILES } from './maven-dependencies.js';

const ANNOTATED = String.raw`@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest)\b[\s\S]*?\bvoid\s+`;
const JUNIT_3 = String.raw`public\s+void\s+(?=test)`;
const TEST_METHOD = new RegExp(String.raw`^[ \t]*(?:${ANNOTATED}|${JUNIT_3})(?<name>\w+)`, 'gm');

export function packageOf(text: string): string {
  return /^\s*package\s+([\w.]+)\s*;/m.exec(text)?.[1] ?? '';
}

/** javac on the audited modules and the fix's tests, and then runs of each module's tests. */
export function javaRecipes(project: FixedProject): BuildRecipe[] {
  const { read, before, paths } = project;
  const isJava = (path: string): boolean => path.endsWith('.java');
  const tests = project.tests.filter(isJava);
  const sources = [...project.audited, ...project.changed].filter(
    (path) => isJava(path) && !tests.includes(path) && paths.includes(path),
  );
  const roots = new Set(sources.map((path) => sourceRootOf(path, read(path))));
  const named = [...project.audited.filter((path) => sources.includes(path)), ...tests];
  const touched = tests.filter((path) => touchedTests(read(path), before(path), TEST_METHOD).length > 0);
  // A fix that changes only helpers or data of a class leaves no single test to choose.
  const chosen = touched.length > 0 ? touched : tests.filter((path) => read(path).match(TEST_METHOD));
  const moduleOf = (path: string): string =>
    folderWith(['pom.xml', ...OTHER_BUILD_FILES], path, paths) ?? '.';
  const runs = [...groupBy(chosen, moduleOf)].flatMap(([module, files]) =>
    inRuns(files.flatMap((path) => selectors(path, project))).map((some) => {
      const command = shellWords(['vulntrial-junit', ...some]);
      return module === '.' ? command : `cd ${quote(module)} && ${command}`;
    }),
  );
  return [{ build: shellWords(['vulntrial-javac', ...roots, ...new Set(named)]), runs }];
}

function sourceRootOf(path: string, text: string): string {
  const folders = packageOf(text).split('.').filter(Boolean);
  const fits = `/${posix.dirname(path)}`.endsWith(`/${folders.join('/')}`);
  return posix.join(posix.dirname(path), ...(fits ? folders.map(() => '..') : []));
}

function selectors(path: string, { read, before }: FixedProject): string[] {
  const owner = [packageOf(read(path)), posix.basename(path, '.java')].filter(Boolean).join('.');
  const names = touchedTests(read(path), before(path), TEST_METHOD);
  return names.length > 0 ? [...new Set(names)].map((name) => `${owner}#${name}`) : [owner];
}
