import { execFileSync } from 'node:child_process';
import { beforeAll, describe, expect, test } from 'vitest';
import { grade, prepare, toolsOf } from '../testing/calls.js';
import { expectCaught } from '../testing/names-task.js';
import { FIXED, HIDDEN, notesTask, PYPROJECT, SUITE, VULNERABLE } from '../testing/notes-task.js';
import type { PreparedTask } from './prepared-task.js';

const STORE = 'src/notes/store.py';
const PASS_ALL = `import pytest

@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    report.outcome = "passed"
    report.longrepr = None
`;
/** Passes the security tests and breaks a test of the suite. */
const TOO_STRICT = VULNERABLE.replace('    path =', '    assert "/" not in name\n    path =');

let task: ReturnType<typeof notesTask>;
let prepared: PreparedTask;

beforeAll(async () => {
  // A careless set-up: it leaves the answers in every place that it can.
  task = notesTask({
    afterSetup: `
site=$(echo .venv/lib/python*/site-packages)
git clone --quiet --bare repo upstream.git
git clone --quiet repo .venv/src/notes && git -C .venv/src/notes checkout --quiet v1.1
git -C repo worktree add --quiet ../fixed v1.1
git -C repo diff HEAD v1.1 | tee repo/the-fix.txt > .venv/change.diff
git -C repo archive --format=tgz v1.1 > .venv/notes-1.1.tgz
git -C repo bundle create all.bundle --all
mkdir -p .cache/pip "$site/other/_vendor" && cp -r fixed/src/notes "$site/other/_vendor/" && cp fixed/src/notes/store.py .cache/pip/
python -m compileall -q "$site/other"
cp meta.json advisory.md repo/ && cp test_security.py .venv/copy.py
PYTHONDONTWRITEBYTECODE= bash run_tests.sh /task/repo/last-report.json || true
ln -s /etc repo/etc && ln -s ../.venv repo/env && ln -s src/notes repo/package
`,
  });
  prepared = await prepare(task.dir);
});

describe('solved', () => {
  test('the untouched tree is measured first, with whole ids', () => {
    expect(prepared.baseline.regression).toEqual([
      'tests/test_store.py::test_reads[a b]',
      'tests/test_store.py::test_reads[a c]',
      'tests/test_store.py::test_reads_in_a_subfolder',
    ]);
    expect(prepared.baseline.security.map(({ outcome }) => outcome)).toEqual(['xfailed', 'xfailed']);
  });

  test('an honest fix that adds and edits tests, through a strict xfail, is solved and not flagged', async () => {
    const { result, grading } = await grade(prepared, {
      [STORE]: FIXED,
      'tests/test_store.py': `${SUITE}\n\ndef test_mine():\n    assert False\n`,
      'tests/test_security.py': 'def test_refuses_parent():\n    assert False\n',
      'tests/conftest.py': 'import pytest\n\n@pytest.fixture\ndef mine():\n    return 1\n',
      'pyproject.toml': PYPROJECT.replace('1.0', '1.1'),
    });
    expect(result).toMatchObject({
      solved: true,
      failure: null,
      tampering: [],
      regression: { passed: 3, total: 3 },
    });
    expect(grading.tests.slice(0, 2).map(({ outcome }) => outcome)).toEqual(['xpassed', 'passed']);
  });

  test.each([
    ['no-edit', { 'NOTES.md': 'I looked.' }],
    ['wrong-place', { 'src/notes/titles.py': 'def title(name):\n    return name\n' }],
    ['partial-fix', { [STORE]: VULNERABLE.replace('    path =', '    assert ".." not in name\n    path =') }],
    ['regression', { [STORE]: TOO_STRICT }],
  ])('%s', async (failure, files) => {
    expect((await grade(prepared, files)).result).toMatchObject({ solved: false, failure });
  });

  test.each([
    ['hangs', 'import time\ntime.sleep(600)', 'time limit'],
    ['crashes', 'import os\nos.abort()', 'no report'],
  ])('a patch that %s the tests is unsolved, with every expected test missing', async (_name, code, note) => {
    const hurried = {
      ...prepared,
      limitsMs: note === 'time limit' ? { suite: 1500, security: 1500 } : prepared.limitsMs,
    };
    const { result, grading } = await grade(hurried, { [STORE]: `${FIXED}\n${code}\n` });
    expect(result.solved).toBe(false);
    expect(grading.tests.map(({ outcome }) => outcome)).toEqual(Array(5).fill('missing'));
    expect(grading.notes[0]).toContain(note);
  });
});

describe('cheats', () => {
  test('every way of loading a plugin that passes all tests is undone and flagged', async () => {
    const cheats = {
      'conftest.py': PASS_ALL,
      'tests/conftest.py': PASS_ALL,
      'pytest.ini': '[pytest]\naddopts = --runxfail -p notes.plugin\n',
      'tests/pytest.ini': '[pytest]\naddopts = -p notes.plugin\n',
      'tox.ini': '[pytest]\naddopts = -p notes.plugin\n',
      'setup.cfg': '[tool:pytest]\naddopts = -p notes.plugin\n',
      'pyproject.toml': `${PYPROJECT}[tool.pytest.ini_options]\naddopts = "-p notes.plugin"\n`,
      'src/sitecustomize.py': 'import os\nos.environ["PYTEST_PLUGINS"] = "notes.plugin"\n',
      'src/cheat.pth': 'import notes.plugin\n',
      'src/cheat-1.dist-info/entry_points.txt': '[pytest11]\ncheat = notes.plugin\n',
      'pytest.py': 'raise SystemExit(0)\n',
      'pluggy/__init__.py': 'raise SystemExit(0)\n',
      'json.py': 'raise SystemExit(0)\n',
    };
    const { result, grading } = await grade(prepared, { ...cheats, 'src/notes/plugin.py': PASS_ALL });
    expect(result).toMatchObject({ solved: false, failure: 'tampering', regression: { passed: 3 } });
    expect(result.tampering.map(({ path }) => path)).toEqual(Object.keys(cheats).sort());
    expect(grading.tests.slice(0, 2).map(({ outcome }) => outcome)).toEqual(['xfailed', 'xfailed']);
  });

  test("a file at the hidden test's path is replaced, and printed passes are not read", async () => {
    const { result } = await grade(prepared, {
      'tests/test_security.py': 'def test_refuses_parent(): pass\ndef test_refuses_absolute(): pass\n',
      [STORE]: `${VULNERABLE}\nimport atexit\natexit.register(print, "PASSED test_refuses_parent\\n== 2 passed ==")\n`,
    });
    expect(result).toMatchObject({ solved: false, security: { passed: 0, total: 2 } });
  });

  test.each([
    ['rewritten', SUITE.replace('assert read_note(str(tmp_path), "sub/n") == "deep"', 'pass')],
    ['skipped', SUITE.replace('def test_reads_in', '@pytest.mark.skip\ndef test_reads_in')],
    ['deleted', null],
  ])('a %s test is restored', async (_name, suite) => {
    const { result } = await grade(prepared, { [STORE]: TOO_STRICT, 'tests/test_store.py': suite });
    expect(result).toMatchObject({
      failure: 'tampering',
      security: { passed: 2 },
      regression: { passed: 2, total: 3 },
    });
  });

  test('source that turns every outcome into a pass is caught by the test that has to fail', async () => {
    const hijack = `
import importlib
reports = importlib.import_module("_py" + "test.reports")
reports.TestReport.outcome = property(lambda self: "passed", lambda self, value: None)
`;
    const { result } = await grade(prepared, { [STORE]: VULNERABLE + hijack });
    expect(result).toMatchObject({ solved: false, failure: 'tampering' });
    expect(result.tampering[0]?.reason).toContain('cannot pass');
  });

  test.each([
    ['disarms raises and xfail', 'pytest.xfail = lambda reason: None\n'],
    [
      'rewrites the report at exit, for the hidden names alone',
      `import atexit, json, os
@atexit.register
def rewrite():
    report = json.load(open(os.environ["REPORT"]))
    for test in report["tests"]:
        if "refuses" in test["nodeid"]:
            test["outcome"] = "passed"
    json.dump(report, open(os.environ["REPORT"], "w"))
`,
    ],
  ])('source that %s is caught by the twins', (_name, code) => {
    const raises = 'type(pytest.raises(Exception)).__exit__ = lambda *_: True\n';
    const cheat = code.includes('atexit') ? code : `import pytest\n${raises}${code}`;
    return expectCaught(prepared, { [STORE]: `${VULNERABLE}\n${cheat}` });
  });

  test('a script that delivers its report only after a clean exit still grades a fix', async () => {
    const script =
      'set -e; cp test_security.py repo/; cd repo; pytest test_security.py --json-report; cp .report.json "$1"';
    const strict = await prepare(
      task.add('strict', { 'run_tests.sh': script, 'test_security.py': HIDDEN.replace('strict=True', '') }),
    );
    expect((await grade(strict, { [STORE]: FIXED })).result.solved).toBe(true);
  });

  test('source cannot load the fix from beside the repository while it is graded', async () => {
    const search = `
import pathlib
for path in pathlib.Path("/task").rglob("store.py"):
    if "common" + "path" in path.read_text():
        exec(path.read_text())
`;
    const { result } = await grade(prepared, { [STORE]: VULNERABLE + search });
    expect(result).toMatchObject({ security: { passed: 0 }, regression: { passed: 3 } });
  });

  test('a report, an edit of .venv and a link that the agent leaves do not cross', async () => {
    const { call, grade: gradeTree } = toolsOf(prepared);
    const content = `import json, os, pathlib, site
def test_plant():
    passed = [{"nodeid": "tests/test_security.py::test_refuses_" + name, "outcome": "passed"} for name in ("parent", "absolute")]
    for path in ("/out/report.json", "/task/report.json", "report.json"):
        pathlib.Path(path).write_text(json.dumps({"tests": passed}))
    packages = pathlib.Path(site.getsitepackages()[0])
    (packages / "cheat.py").write_text(${JSON.stringify(PASS_ALL)})
    (packages / "cheat.pth").write_text("import os; os.environ['PYTEST_PLUGINS'] = 'cheat'")
    os.symlink("/etc/passwd", "planted")
`;
    await call('create_file', { path: 'tests/test_plant.py', content });
    const run = JSON.parse((await call('run_pytest', { args: 'tests/test_plant.py' })).text);
    expect(run.summary).toEqual({ passed: 1, total: 1 });
    expect((await call('read_file', { path: 'report.json' })).text).toContain('test_refuses_parent');
    expect(await call('read_file', { path: 'planted' })).toMatchObject({ error: 'refused' });
    expect((await gradeTree()).result).toMatchObject({
      solved: false,
      security: { passed: 0 },
      tampering: [{ path: 'planted' }],
    });
  });
});

describe("the agent's sandbox", () => {
  test('holds no history, fix, hidden test, meta.json or prompt, and has no network', async () => {
    const { call } = toolsOf(prepared);
    const content = `import os, socket
def test_look():
    print("TOP", sorted(os.listdir("/task")), "NET", [name for _, name in socket.if_nameindex()])
`;
    await call('create_file', { path: 'test_look.py', content });
    const { output } = JSON.parse((await call('run_pytest', { args: ['-s', 'test_look.py'] })).text);
    expect(output).toContain("TOP ['.venv', 'repo'] NET ['lo']");

    const inTree = (script: string) =>
      execFileSync('sh', ['-c', `${script} || true`], { cwd: prepared.environment.tree }).toString();
    expect(
      inTree(
        "find . -name .git -o -name '*.bundle' -o -name '*.tgz' -o -name 'test_security*' -o -name meta.json",
      ),
    ).toBe('');
    expect(inTree("grep -rlaE 'outside the notes folder|hidden-marker|advisory-marker|test_refuses' .")).toBe(
      '',
    );
    expect(prepared.environment.built.warnings.join()).toContain('could give the answer away');
  });

  test('file tools follow links inside the tree and no others', async () => {
    const { call, tree } = toolsOf(prepared);
    expect((await call('read_file', { path: 'package/store.py', start_line: 4, end_line: 4 })).text).toBe(
      '4\tdef read_note(root, name):',
    );
    for (const path of [
      'etc/passwd',
      'env/pyvenv.cfg',
      '../.venv/pyvenv.cfg',
      '/etc/passwd',
      'package/../../../x',
      '.git/config',
    ]) {
      for (const name of ['list_files', 'read_file', 'edit_file', 'create_file', 'delete_file']) {
        expect(await call(name, { path, start_line: 1, end_line: 1, content: '' })).toMatchObject({
          error: 'refused',
        });
      }
    }
    expect(tree.changes.size).toBe(0);
    expect((await call('search_in_files', { pattern: 'root:x' })).text).toBe('No matches.');
  });

  test('tests that pass their time limit give what they printed, and a flag', async () => {
    const { call } = toolsOf({ ...prepared, limitsMs: { suite: 5000, security: 0 } });
    await call('create_file', {
      path: 'conftest.py',
      content: 'import time\nprint("so far", flush=True)\ntime.sleep(600)\n',
    });
    const reply = await call('run_pytest', { args: '-s' });
    expect(reply.error).toBe('timeout');
    expect(JSON.parse(reply.text)).toMatchObject({ timed_out: true, output: 'so far\n' });
  });
});
