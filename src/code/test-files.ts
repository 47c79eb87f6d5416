import { posix } from 'node:path';
import { ancestorsOf } from './ancestors.js';
import { byFolder } from './by-folder.js';
import { languageOf, moduleOf } from './language.js';
import {
  folderSuggestsTests,
  hasRunnerName,
  hasTestPlace,
  isMavenSource,
  nameSuggestsTest,
  tellingFolders,
} from './test-names.js';

/** What is known of a project. Each fact settles paths whose names leave a doubt. */
export interface ProjectFacts {
  /** Every path of the tree. */
  files?: readonly string[];
  /** The files from which the project's runner collected tests, if it was run. */
  collected?: readonly string[];
  /** Files that are part of the product whatever their names, such as those that its source imports. */
  used?: readonly string[];
}

/** Each package of a monorepo has a root of its own. */
const PACKAGE_MANIFEST =
  /\/(package\.json|pyproject\.toml|setup\.py|go\.mod|Cargo\.toml|composer\.json|pom\.xml|build\.gradle(\.kts)?)$/;
const GO_SOURCE = /(?<!_test)\.go$/;
/** `django/test` is a part of Django, and `pkg/test` is usually not a part of `pkg`. */
const AMBIGUOUS_FOLDER = /\/(test|spec)$/;
const BELOW_AMBIGUOUS_FOLDER = /\/(test|spec)\//;

/** Tells the tests of a project, with their helpers and data, from everything else. */
export function testFiles({ files = [], collected, used }: ProjectFacts): (path: string) => boolean {
  const suite = new Set(
    collected?.filter((path) => languageOf(path) && (nameSuggestsTest(path) || placeSuggestsTest(path))),
  );
  const product = new Set(used);
  // Go's compiler goes by the ending alone, so a package that is source has no other test files.
  const goPackages = new Set(used && ['.', ...used.map((path) => posix.dirname(path))]);
  const packageRoots = new Set(
    files.filter((path) => PACKAGE_MANIFEST.test(path)).map((path) => posix.dirname(path)),
  );
  const ambiguous = files.filter((path) => BELOW_AMBIGUOUS_FOLDER.test(path));
  const withRunnerFiles = ambiguousFolders(ambiguous.filter(hasRunnerName));
  const productFolders = productFoldersOf(ambiguous);

  const placeOf = byFolder((folder) => ({
    length: folder.length,
    isRoot: folder === '' || packageRoots.has(folder.slice(0, -1)),
    isMavenSource: isMavenSource(folder),
    holdsTests:
      hasTestPlace(folder) ||
      ancestorsOf(folder).some(
        (above) =>
          withRunnerFiles.has(above) ||
          (packageRoots.has(above) && hasTestPlace(folder.slice(above.length + 1))),
      ),
    suggestsTests: placeSuggestsTest(folder, productFolders),
  }));

  return (path) => {
    if (suite.has(path)) return true;
    if (product.has(path)) return false;
    if (used && GO_SOURCE.test(path) && goPackages.has(posix.dirname(path))) return false;
    const place = placeOf(path);
    const isSurelyTest =
      !place.isMavenSource &&
      (place.holdsTests || hasRunnerName(path) || (place.isRoot && hasTestPlace(path.slice(place.length))));
    if (isSurelyTest) return true;
    // A name that only suggests a test decides until the runner has said which files are tests.
    return collected === undefined && (place.suggestsTests || nameSuggestsTest(path));
  };
}

function placeSuggestsTest(path: string, productFolders?: ReadonlySet<string>): boolean {
  return tellingFolders(path).some((folder) => folderSuggestsTests(folder) && !productFolders?.has(folder));
}

/** The folders named `test` or `spec` that hold code, none of which a runner would collect. */
function productFoldersOf(files: readonly string[]): Set<string> {
  const code = files.filter((path) => languageOf(path));
  // In a language whose runners require no name, any file may be a test.
  const mayBeTest = (path: string): boolean => nameSuggestsTest(path) || !moduleOf(path)?.testFile?.required;
  const withTests = ambiguousFolders(code.filter(mayBeTest));
  return new Set([...ambiguousFolders(code)].filter((folder) => !withTests.has(folder)));
}

function ambiguousFolders(files: readonly string[]): Set<string> {
  const homes = new Set(files.map((path) => path.slice(0, path.lastIndexOf('/') + 1)));
  return new Set([...homes].flatMap(ancestorsOf).filter((folder) => AMBIGUOUS_FOLDER.test(folder)));
}
