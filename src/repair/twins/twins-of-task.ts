import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { languageOf } from '../../code/index.js';
import { ANY_FILE } from '../../ecosystems/index.js';
import type { Environment } from '../environment/environment.js';
import type { PreparedTask } from '../grading/prepared-task.js';
import { hiddenTestChanges } from '../grading/run-security-tests.js';
import { type Changes, listTree, NO_CHANGES, readEntry } from '../patches/changes.js';
import { isHiddenTest } from '../tasks/task-files.js';
import { makeTwins, type TestFiles, type Twins } from './make-twins.js';

const MAX_SUITE_FILES = 30;
const TEST_DATA = /(^|\/)(testdata|(__)?fixtures(__)?|vendor)\//;

/** The twins of a task's hidden tests, by the paths that `forHiddenTests` takes. */
export async function twinsOfTask(environment: Environment): Promise<Twins> {
  return makeTwins(await hiddenTestFiles(environment));
}

/** The files that hold a task's hidden tests, by the same paths. */
export function hiddenTestFiles(environment: Environment): Promise<TestFiles> {
  const named = environment.task.meta.security_tests?.map(({ file }) => file);
  return named ? namedFiles(environment, named) : scriptFiles(environment);
}

/** The twins of the project's own tests. Of a large suite, files at even steps stand for the rest. */
export async function twinsOfSuite({ environment, baseline, roleOf }: PreparedTask): Promise<Twins> {
  const tests = environment.built.files.filter(
    (path) => roleOf(path) === 'test' && languageOf(path) && !TEST_DATA.test(path),
  );
  const reported = new Set(baseline.regression.map((id) => id.split('::')[0]));
  // Go's ids, and those of some JUnit reports, hold no file.
  const paths = tests.some((path) => reported.has(path)) ? tests.filter((path) => reported.has(path)) : tests;
  const step = Math.ceil(paths.length / MAX_SUITE_FILES);
  const sample = paths.filter((_, index) => index % step === 0);
  return makeTwins(await filesAt(environment.repo, sample));
}

async function namedFiles(environment: Environment, named: string[]): Promise<TestFiles> {
  const hidden = await hiddenTestChanges(environment);
  const paths = named.flatMap((file) => (file === ANY_FILE ? [...hidden.keys()] : file));
  return filesAt(environment.repo, paths, hidden);
}

async function filesAt(repo: string, paths: string[], changes: Changes = NO_CHANGES): Promise<TestFiles> {
  const files: TestFiles = {};
  for (const path of paths) {
    const entry = changes.has(path) ? changes.get(path) : await readEntry(repo, path);
    if (entry && entry.mode !== 'symlink') files[path] = entry.content.toString();
  }
  return files;
}

async function scriptFiles({ task }: Environment): Promise<TestFiles> {
  const files: TestFiles = {};
  for (const name of task.entries.filter(isHiddenTest)) {
    const isFolder = (await stat(join(task.dir, name))).isDirectory();
    const paths = isFolder ? (await listTree(join(task.dir, name))).map((path) => `${name}/${path}`) : [name];
    for (const path of paths) files[path] = await readFile(join(task.dir, path), 'utf8');
  }
  return files;
}
