import { posix } from 'node:path';
import { TASK_ROOT, TOOLS } from '../sandbox-paths.js';
import type { OtherRelease, TaskLayout } from '../task-layout.js';

const PATH_FILE = /^\.?venv\/lib\/[^/]+\/site-packages\/([^/]+\.(pth|egg-link)|__editable__[^/]+\.py)$/;
const INSTALLED_MODULE =
  /^.*\/(?:site-packages|_vendor)\/((?!tests?\/|docs?\/|examples?\/|setup\.py|conftest\.py).+\.py)$/;
const INSTALLED = /(^|\/)(site-packages|node_modules)\/|^\.python\//;

export const pythonLayout: TaskLayout = {
  homes: { UV_PYTHON_INSTALL_DIR: `${TASK_ROOT}/.python`, UV_LINK_MODE: 'copy' },
  testVariables: {
    // Bytecode is checked by size and time, which an edit within the same second can keep.
    PYTHONDONTWRITEBYTECODE: '1',
    // Test ids that come from a set must be the same in every run.
    PYTHONHASHSEED: '0',
    // Under -v or -q pytest 9 names each passed subtest, and the JSON report then forgets an earlier failed one.
    PYTEST_ADDOPTS: '-o verbosity_subtests=0',
  },
  path: ['.venv/bin', 'venv/bin', 'repo/.venv/bin'],
  kept: ['.venv', 'venv', '.python'],
  packageFolders: ['site-packages', '.python'],
  environmentFolders: ['.venv', '.tox'],
  describeImports: `python3 -I -B ${TOOLS}/python/describe-python.py ${TASK_ROOT}/repo | tail -n 1`,

  async linkedFolders({ paths, read }) {
    const texts = await Promise.all(paths.filter((path) => PATH_FILE.test(path)).map(read));
    const links = texts.join('\n').matchAll(new RegExp(`${TASK_ROOT}/([^/\\s'"]+)`, 'g'));
    return [...links].map(([, name = '']) => name);
  },

  ownPackages: async ({ paths }) =>
    paths.flatMap((path) => /^(?:src\/|lib\/)?(\w+)\/__init__\.py$/.exec(path)?.[1] ?? []),

  async otherReleases({ paths }, importRoots) {
    const all = new Set(paths);
    return paths.flatMap((path): OtherRelease[] => {
      const module = INSTALLED_MODULE.exec(path)?.[1];
      if (!module || !INSTALLED.test(path)) return [];
      const own = importRoots.map((folder) => posix.join('repo', folder, module)).find((one) => all.has(one));
      return own ? [{ type: 'file', path, own }] : [];
    });
  },
};
