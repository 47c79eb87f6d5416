import { posix } from 'node:path';
import { ancestorsOf } from './ancestors.js';
import { moduleOf } from './language.js';

const anyOf = (patterns: RegExp[], flags?: string): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'), flags);

const AT_PACKAGE_ROOT = anyOf([/^tests?(\.\w+)?$/, /^(tests?|spec|testing|test[-_]\w+|src\/test)\//]);
const ONLY_FOR_TESTS = /^(tests|__(tests|mocks|snapshots)__|testdata|testing|test_?(utils?|helpers?))$/;
/** Below `src/main`, folders are the names of packages: `org/x/testing` holds the product. */
const MAVEN_SOURCE = /^((?!tests?\/|testdata\/)[^/]+\/)*src\/main\//;

const SUGGESTIVE_FOLDER = anyOf(
  [
    /^__(tests?|mocks|fixtures|snapshots)__$/,
    /^tests?([-_.].+)?$|.[-_.]tests?$/,
    /^test(data|utils?|lib|suite|cases|helpers?|ing)$/,
    /^(unittests?|spec|e2e|cypress|fixtures?|mocks?|fuzz|benches|benchmarks?)$/,
  ],
  'i',
);
const GRADLE_TEST_FOLDER = /^([a-z]+Test|testFixtures)$/;
const SUGGESTIVE_FILE = anyOf(
  [
    /^(tests?|conftest|test_?utils?|test_?helpers?)\./,
    /^tests?[-_]/,
    /[-_.](tests?|spec|unittest|e2e|cy|bench|test-d)\.[^.]+$/,
  ],
  'i',
);
const TEST_CLASS_FILE = anyOf([
  /(Tests?|TestCase|[a-z]IT)\.(java|kt|scala|groovy|cs|php|swift)$/,
  /Spec\.(scala|groovy)$/,
  /^Test[A-Z]\w*\.java$/,
]);

/** The folders above a path whose names can say what it is for, which those below `src/main` cannot. */
export function tellingFolders(path: string): string[] {
  const folders = ancestorsOf(path);
  const main = folders.findIndex((folder) => folder === 'src/main' || folder.endsWith('/src/main'));
  return main < 0 ? folders : folders.slice(0, main);
}

export function isMavenSource(path: string): boolean {
  return MAVEN_SOURCE.test(path);
}

/** Whether the usual runner of the file's language collects a file of this name. */
export function hasRunnerName(path: string): boolean {
  return moduleOf(path)?.testFile?.name.test(posix.basename(path)) ?? false;
}

/** Whether a path, taken from the root of its package, stands where projects keep nothing but tests. */
export function hasTestPlace(path: string): boolean {
  const folders = path.split('/').slice(0, -1);
  return AT_PACKAGE_ROOT.test(path) || folders.some((name) => ONLY_FOR_TESTS.test(name));
}

export function folderSuggestsTests(folder: string): boolean {
  const name = posix.basename(folder);
  return SUGGESTIVE_FOLDER.test(name) || GRADLE_TEST_FOLDER.test(name);
}

export function nameSuggestsTest(path: string): boolean {
  const name = posix.basename(path);
  return !/(^|\/)src\/main\//.test(path) && (SUGGESTIVE_FILE.test(name) || TEST_CLASS_FILE.test(name));
}
