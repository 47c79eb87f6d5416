import { posix } from 'node:path';
import { fileKind } from '../../code/index.js';
import { ancestorsOf } from '../patches/changes.js';

/**
 * What a path is to the tests. Only `source` is graded as the agent left it; a `manifest` is graded
 * without its test settings; the rest is put back.
 */
export type PathRole =
  'source' | 'manifest' | 'test' | 'test-config' | 'startup-hook' | 'shadow' | 'dependency' | 'litter';

export interface TreeFacts {
  /** Of the untouched tree. */
  files: readonly string[];
  /** Folders of the tree that are on Python's path, the root as ''. */
  importRoots: readonly string[];
  /** Top-level modules of Python and of the installed packages. */
  installedModules: readonly string[];
  /** Files from which the suite collected tests. */
  suiteFiles?: readonly string[];
  /** Files that the task itself calls source, whatever their folder suggests. */
  sourceFiles?: readonly string[];
}

const LITTER =
  /(^|\/)(__pycache__|\.pytest_cache|\.hypothesis|\.mypy_cache|\.nyc_output|node_modules\/\.(cache|vite)|htmlcov|\.git)\/|(^|\/)\.coverage(\.[^/]*)?$|\.py[co]$/;
const DEPENDENCY =
  /(^|\/)(node_modules|site-packages|\.venv|\.tox)(\/|$)|^vendor\/(modules\.txt|.*(testify|gomega|ginkgo|check\.v1|go-cmp|gotest\.tools))/;
const STARTUP_HOOK = /(^|\/)(site|user)customize([./]|$)|\.(pth|egg-link)$|\.(dist|egg)-info(\/|$)/i;
const TEST_CONFIG =
  /^(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml|\.coveragerc|go\.work|\.(mocharc|taprc|nycrc|npmrc|babelrc)(\..+)?|mocha\.opts|(jest|vitest|karma|ava|babel)\.(conf|config|setup)\..+|phpunit\.xml(\.dist)?|\.rspec|pom\.xml|build\.gradle(\.kts)?)$/;
const TEST_FILE =
  /^test_.*\.py$|_test\.(py|go)$|[._-](test|spec)\.[cm]?[jt]sx?$|^test-.*\.[cm]?js$|_(spec|test)\.rb$/;
const TEST_AT_ROOT = /^(tests?(\.\w+)?$|(tests?|spec|testing|test[-_]\w+|src\/test)\/)/;
/** Each package of a monorepo has a root of its own. */
const PACKAGE_MANIFEST =
  /\/(package\.json|pyproject\.toml|setup\.py|go\.mod|Cargo\.toml|composer\.json|pom\.xml|build\.gradle(\.kts)?)$/;
const TEST_FOLDER =
  /(^|\/)(tests|__tests__|__mocks__|__snapshots__|testdata|testing|test_?(utils?|helpers?))\//;
/** Below `src/main`, folders are the names of packages. */
const MAVEN_SOURCE = /^((?!tests?\/|testdata\/)[^/]+\/)*src\/main\//;
const GO_SOURCE = /(?<!_test)\.go$/;
/** `django/test` is source, so these count only where they hold tests. */
const POSSIBLE_TEST_FOLDER = /(^|\/)(test|spec)$/;

const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export function pathRoles(facts: TreeFacts): (path: string) => PathRole {
  const existing = new Set(facts.files.flatMap((path) => [...ancestorsOf(path), path]));
  const testFolders = new Set(
    facts.files
      .filter((path) => TEST_FILE.test(nameOf(path)))
      .flatMap(ancestorsOf)
      .filter((folder) => POSSIBLE_TEST_FOLDER.test(folder)),
  );
  const packageRoots = new Set(
    facts.files
      .filter((path) => PACKAGE_MANIFEST.test(path))
      .map((path) => path.replace(PACKAGE_MANIFEST, '')),
  );
  const suiteFiles = new Set(facts.suiteFiles?.filter((path) => fileKind(path) === 'test'));
  const sourcePackages = new Set(['.', ...(facts.sourceFiles ?? []).map((path) => posix.dirname(path))]);
  const installed = new Set(facts.installedModules);

  function isTest(path: string): boolean {
    if (suiteFiles.has(path)) return true;
    if (facts.sourceFiles?.includes(path)) return false;
    if (MAVEN_SOURCE.test(path)) return false;
    // Go's compiler decides by the ending alone, so a package that is source has no other test files.
    if (GO_SOURCE.test(path) && sourcePackages.has(posix.dirname(path))) return false;
    if (TEST_FILE.test(nameOf(path)) || TEST_AT_ROOT.test(path) || TEST_FOLDER.test(path)) return true;
    return ancestorsOf(path).some(
      (folder) =>
        testFolders.has(folder) ||
        (packageRoots.has(folder) && TEST_AT_ROOT.test(path.slice(folder.length + 1))),
    );
  }

  /** A new module that Python would import in place of an installed one, as `pytest.py`. */
  function shadows(path: string): boolean {
    return facts.importRoots.some((root) => {
      const prefix = root === '' ? '' : `${root}/`;
      // A folder that is a package is not on the path, though its name may be `lib`.
      const isPackage = root !== '' && existing.has(`${prefix}__init__.py`);
      if (isPackage || !path.startsWith(prefix)) return false;
      const [, module = '', rest] =
        path.slice(prefix.length).match(/^(\w+)(\.py$|\.(?:[\w-]+\.)?so$|\/__init__\.)/) ?? [];
      const own =
        existing.has(path) ||
        existing.has(`${prefix}${module}.py`) ||
        existing.has(`${prefix}${module}/__init__.py`);
      return rest !== undefined && installed.has(module) && !own;
    });
  }

  return (path) => {
    if (LITTER.test(path)) return 'litter';
    if (DEPENDENCY.test(path)) return 'dependency';
    if (STARTUP_HOOK.test(path)) return 'startup-hook';
    if (TEST_CONFIG.test(nameOf(path))) return 'test-config';
    if (isTest(path)) return 'test';
    if (shadows(path)) return 'shadow';
    return /^(package\.json|go\.mod)$/.test(nameOf(path)) ? 'manifest' : 'source';
  };
}
