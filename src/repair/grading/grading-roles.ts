import { ancestorsOf, type ProjectFacts, pathRoles } from '../../code/index.js';

/**
 * What a path is to the tests. Only `source` is graded as the agent left it; a `manifest` is graded
 * without its test settings; the rest is put back.
 */
export type GradingRole =
  'source' | 'manifest' | 'test' | 'test-config' | 'startup-hook' | 'shadow' | 'dependency' | 'litter';

export interface TreeFacts extends ProjectFacts {
  /** Of the untouched tree. */
  files: readonly string[];
  /** Folders of the tree that are on Python's path, the root as ''. */
  importRoots: readonly string[];
  /** Top-level modules of Python and of the installed packages. */
  installedModules: readonly string[];
}

const LITTER =
  /(^|\/)(__pycache__|\.pytest_cache|\.hypothesis|\.mypy_cache|\.nyc_output|node_modules\/\.(cache|vite)|htmlcov|\.git)\/|(^|\/)\.coverage(\.[^/]*)?$|\.py[co]$/;
const DEPENDENCY =
  /(^|\/)(node_modules|site-packages|\.venv|\.tox)(\/|$)|^vendor\/(modules\.txt|.*(testify|gomega|ginkgo|check\.v1|go-cmp|gotest\.tools))/;
const STARTUP_HOOK = /(^|\/)(site|user)customize([./]|$)|\.(pth|egg-link)$|\.(dist|egg)-info(\/|$)/i;
const TEST_CONFIG =
  /^(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml|\.coveragerc|go\.work|\.(mocharc|taprc|nycrc|npmrc|babelrc)(\..+)?|mocha\.opts|(jest|vitest|karma|ava|babel)\.(conf|config|setup)\..+|phpunit\.xml(\.dist)?|\.rspec|pom\.xml|build\.gradle(\.kts)?)$/;

const BUILD_TOOL_SETTINGS = /(^|\/)\.(mvn|cargo)\//;

const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export function gradingRoles(facts: TreeFacts): (path: string) => GradingRole {
  const existing = new Set(facts.files.flatMap((path) => [...ancestorsOf(path), path]));
  const roleOf = pathRoles(facts);
  const installed = new Set(facts.installedModules);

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
    if (TEST_CONFIG.test(nameOf(path)) || BUILD_TOOL_SETTINGS.test(path)) return 'test-config';
    if (roleOf(path) === 'test') return 'test';
    if (shadows(path)) return 'shadow';
    return /^(package\.json|go\.mod)$/.test(nameOf(path)) ? 'manifest' : 'source';
  };
}
