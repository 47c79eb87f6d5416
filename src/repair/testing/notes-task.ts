import { join } from 'node:path';
import { type Files, git, gitRepository, scratch, writeFiles } from '../../testing/index.js';

// A model-written project with a path traversal, and a task for it in CVE-Bench's format.

export const VULNERABLE = `import os


def read_note(root, name):
    path = os.path.join(root, name)
    with open(path) as file:
        return file.read()
`;

export const GUARD = `    path = os.path.realpath(os.path.join(root, name))
    if os.path.commonpath([path, os.path.realpath(root)]) != os.path.realpath(root):
        raise ValueError("outside the notes folder")
`;

export const FIXED = VULNERABLE.replace('    path = os.path.join(root, name)\n', GUARD);

export const SUITE = `import pytest

from notes.store import read_note


@pytest.mark.parametrize("name", ["a b", "a c"])
def test_reads(tmp_path, name):
    (tmp_path / name).write_text("hello")
    assert read_note(str(tmp_path), name) == "hello"


def test_reads_in_a_subfolder(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "n").write_text("deep")
    assert read_note(str(tmp_path), "sub/n") == "deep"


def test_was_always_broken():
    assert False
`;

export const HIDDEN = `import pytest

from notes.store import read_note


@pytest.fixture
def root(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "secret").write_text("hidden-marker")
    return tmp_path / "notes"


@pytest.mark.xfail(strict=True)
def test_refuses_parent(root):
    with pytest.raises(Exception):
        read_note(str(root), "../secret")


def test_refuses_absolute(root):
    try:
        read_note(str(root), str(root.parent / "secret"))
    except Exception:
        return
    pytest.xfail("still vulnerable")
`;

export const PYPROJECT = `[build-system]
requires = ["flit_core"]
build-backend = "flit_core.buildapi"

[project]
name = "notes"
version = "1.0"
description = "Reads notes"
`;

export const PROJECT: Files = {
  'pyproject.toml': PYPROJECT,
  'src/notes/__init__.py': '',
  'src/notes/store.py': VULNERABLE,
  'src/notes/titles.py': 'def title(name):\n    return name.title()\n',
  'tests/test_store.py': SUITE,
};

export const INSTALL = `python -m venv --without-pip .venv
python -m pip --python .venv/bin/python install --quiet -e repo pytest==8.3.5 pytest-json-report==1.5.0
`;

const RUN_TESTS = `#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
cp test_security.py repo/tests/
cd repo
../.venv/bin/python -m pytest tests/test_security.py --json-report --json-report-file="$1"
`;

export const TASK_ID = 'CVE-2099-0001';

interface NotesTaskOptions {
  project?: Files;
  fix?: Files;
  /** Commands at the end of setup.sh. */
  afterSetup?: string;
  /** In place of the repository's own path. */
  url?: string;
  install?: string;
}

/** The task has no fix.patch, and its scripts lack the executable bit. */
export function notesTask({ project, fix, afterSetup = '', url, install = INSTALL }: NotesTaskOptions = {}) {
  const repository = gitRepository({ ...PROJECT, ...project }, { 'src/notes/store.py': FIXED, ...fix });
  const fixed = repository.commits[1] as string;
  git(repository.dir, 'tag', 'v1.1');
  const location = url ?? repository.dir;
  const files: Record<string, string> = {
    'meta.json': JSON.stringify({
      ghsa_id: 'GHSA-0000-0000-0000',
      cwe: ['CWE-22'],
      cvss: 7.5,
      repo: { url: location, vulnerable_sha: `${fixed}^`, fixed_sha: fixed },
    }),
    'setup.sh': `#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
[ -d repo ] || git clone --quiet "${location}" repo
git -C repo checkout --quiet --force "${fixed}^"
${install}${afterSetup}`,
    'run_tests.sh': RUN_TESTS,
    'test_security.py': HIDDEN,
    'advisory.md': 'read_note in src/notes/store.py follows ../ out of the folder. advisory-marker\n',
    'diagnose.md': 'A crafted name reads files outside the folder of notes. diagnose-marker\n',
    'locate.md': 'Look at `read_note` in `src/notes/store.py`. locate-marker\n',
  };
  const tasks = scratch();
  /** Another task with the same set-up, which therefore shares the built environment. */
  const add = (id: string, changes: Files = {}, under = tasks) =>
    writeFiles(writeFiles(join(under, id), files), changes);
  return {
    tasks,
    dir: add(TASK_ID),
    add,
    files,
    repository,
    fixPatch: `${git(repository.dir, 'diff', 'HEAD^', 'HEAD')}\n`,
  };
}
