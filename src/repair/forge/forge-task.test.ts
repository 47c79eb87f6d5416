import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startModelServer } from '../../agents/testing/model-server.js';
import { caseFromLine, caseOfAdvisory, readAdvisories } from '../../cases/index.js';
import { nodeSetups } from '../../ecosystems/node/node-setup.js';
import { declaredPackages, packagesForTests } from '../../ecosystems/python/python-requirements.js';
import { pythonSetups } from '../../ecosystems/python/python-setup.js';
import { packagePath } from '../../host/index.js';
import { cli, type Files, git, gitRepository, scratch } from '../../testing/index.js';
import { taskMetaSchema } from '../tasks/meta.js';
import { FIXED, HEADER, POLLUTION_TEST, PROJECT, SUITE } from '../testing/merge-task.js';
import { forgeTasks } from './forge-tasks.js';
import { forgeYield } from './forge-yield.js';
import { namesFromFix, whyItBelongs } from './test-selection.js';
import { trimTests } from './trim-tests.js';

const DIAGNOSIS =
  'A crafted path of keys lets a caller add a property to every object of the process, not only to the target.';

async function forge(...args: string[]) {
  const out = scratch();
  const { code, json } = await cli(['repair', 'forge', '--out', out, '--json', ...args]);
  const { error, tasks: [task] = [] } = json();
  return { code, error, task, out, read: (name: string) => readFileSync(join(task.dir, name), 'utf8') };
}

function forgeCommit(fix: Files, ...args: string[]) {
  return forge('--repo', gitRepository(PROJECT, fix).dir, '--fix', 'HEAD', ...args);
}

test('of a release with other changes, only the tests and the place of the advisory are kept', async () => {
  const { dir, commits } = gitRepository(
    PROJECT,
    {
      'index.js': FIXED.replace('keys(target)', 'keys(target ?? {})').replace(
        '{ assign,',
        '{ isSafe: () => true, assign,',
      ),
      'test/more.test.js': `${SUITE.split('test(')[0]}
test('size of nothing', () => assert.strictEqual(lib.size(null), 0));

// CVE-2099-0002
test('tells what is safe', () => assert.ok(lib.isSafe()));
`,
    },
    { 'test/assign.test.js': `${SUITE}\n// See CVE-2099-0002.${POLLUTION_TEST}` },
  );
  const zipOf = (commit: string) => {
    const path = join(scratch(), 'release.zip');
    git(dir, 'archive', '--prefix=merge/', '--output', path, commit);
    return path;
  };
  const zips = { vulnerable_zip: zipOf(commits[0]), fixed_zip: zipOf(commits[2]) };
  const line = { id: 'CVE-2099-0002', cwe: 'CWE-1321', ...zips };
  const server = await startModelServer([
    { calls: [{ name: 'submit_diagnosis', arguments: { text: `${DIAGNOSIS} See assign() for it.` } }] },
    { calls: [{ name: 'submit_diagnosis', arguments: { text: DIAGNOSIS } }] },
  ]);
  const cases = join(scratch({ 'cases.jsonl': JSON.stringify(line) }), 'cases.jsonl');
  const { task, out, read } = await forge(
    '--no-strength',
    '--cases',
    cases,
    '--agent',
    'compatible:m',
    '--api-base',
    server.url,
  );
  await server.close();

  expect(task).toMatchObject({
    security_tests: [
      {
        id: 'test/assign.test.js::leaves the prototype alone',
        file: 'test/assign.test.js',
        why: 'it cites CVE-2099-0002',
      },
    ],
    rejected_tests: [
      { id: 'test/more.test.js::size of nothing', why: 'nothing ties it to the advisory' },
      {
        id: 'test/more.test.js::tells what is safe',
        why: expect.stringContaining('isSafe, a name that the fix introduced'),
      },
    ],
    warnings: [],
  });
  expect(read('locate.md')).toBe('The vulnerability is in:\n\n- `index.js`: `assign`\n');
  expect(read('diagnose.md')).toBe(`${DIAGNOSIS}\n`);
  const agents = ['--agent', 'baseline:oracle', 'baseline:abstain', '--prompt-type', 'locate'];
  const run = await cli(['repair', 'run', '--tasks', out, '--skip-build', '--json', ...agents]);
  expect(run.json().agents).toMatchObject([
    { solved: 0, scored: 1 },
    { solved: 1, scored: 1 },
  ]);
});

test('a group does not bring back a rejected test, and a computed title still runs', async () => {
  const { task } = await forgeCommit({
    'index.js': FIXED.replace('{ assign,', '{ isSafe: () => true, assign,'),
    'test/named.test.js': `${HEADER}${POLLUTION_TEST}`,
    'test/group.test.js': `${HEADER}
require('node:test').describe('keys', () => {
  test('tells what is safe', () => assert.ok(lib.isSafe()));
  test('refuses ' + 'a.js', () => {
    lib.assign({}, '__proto__.a', true);
    assert.strictEqual({}.a, undefined);
  });
});`,
  });
  expect(task).toMatchObject({
    security_tests: [
      { id: 'test/group.test.js::keys > refuses a.js', file: '.' },
      { id: 'test/named.test.js::leaves the prototype alone', file: 'test/named.test.js' },
    ],
    rejected_tests: [
      { id: 'test/group.test.js::keys > tells what is safe' },
      {
        id: 'test/group.test.js::keys',
        why: 'it includes test/group.test.js::keys > tells what is safe, which is rejected',
      },
    ],
  });
});

async function suiteOf(setups: typeof nodeSetups, files: Record<string, string>) {
  const project = { paths: Object.keys(files), read: async (path: string) => files[path] ?? '' };
  const fix = { folder: '.', sources: [], tests: [], testCode: '', extraPackages: [] };
  return (await setups({ vulnerable: project, fixed: project, ...fix }))[0].tests;
}

test.each([
  ['mocha', '', ['test']],
  ['eslint lib && nyc mocha --recursive', '', ['--recursive', 'test']],
  ['_mocha', '--recursive\n--reporter dot', ['--recursive', 'test']],
  ['mocha -r test/a.js --bail ./test/unit/ && tsc lib', '', ['test/unit']],
  ["mocha 'lib/**/*.spec.js'", '', ['lib/**/*.spec.js']],
])("Mocha's suite is where the project's own call says: %s", async (script, options, args) => {
  const manifest = JSON.stringify({ scripts: { test: script }, devDependencies: { mocha: '10' } });
  const files = {
    'test/a.js': "it('a', () => {});",
    'test/unit/b.js': '',
    'lib/c.js': '',
    'test/mocha.opts': options,
  };
  expect(await suiteOf(nodeSetups, { ...files, 'package.json': manifest })).toMatchObject({
    runner: 'mocha',
    args,
  });
});

test('a suite that is one tests.py is named to pytest', async () => {
  expect(await suiteOf(pythonSetups, { 'tests.py': '' })).toEqual({ runner: 'pytest', args: ['tests.py'] });
  expect(await suiteOf(pythonSetups, { 'test.py': '', 'tests/test_a.py': '' })).toEqual({ runner: 'pytest' });
});

test('with no author there is no diagnose.md, and a task holds no path of this machine', async () => {
  const { task, read } = await forgeCommit({
    'index.js': FIXED,
    'test/assign.test.js': SUITE + POLLUTION_TEST,
  });
  expect(task.strength.tried).toBeGreaterThan(0);
  expect(task.security_tests[0].why).toBe('it comes with the commit of the fix');
  expect(existsSync(join(task.dir, 'diagnose.md'))).toBe(false);
  expect(JSON.parse(read('meta.json')).source.fixed.path).toBe('vulntrial-revisions/fixed.zip');
  expect(read('meta.json') + read('setup.sh')).not.toContain(tmpdir());
});

test.each([
  ['adds and changes no test', { 'index.js': FIXED }, []],
  [
    "Cannot find module 'absent'",
    { 'index.js': FIXED, 'test/assign.test.js': `${HEADER}test('a', () => require('absent'));` },
    [],
  ],
  ['no test of the fixed revision fails', { 'index.js': FIXED, 'test/assign.test.js': `${SUITE}\n` }, []],
  [
    'the filter does not name it',
    { 'index.js': FIXED, 'test/assign.test.js': SUITE + POLLUTION_TEST },
    ['--filter', 'other'],
  ],
])('says why it makes no task, and leaves at most a draft: %s', async (reason, fix, args) => {
  const { code, task, out } = await forgeCommit(fix, ...args);
  const others = readdirSync(out).filter((name) => !name.endsWith('.draft'));
  expect([code, task.status, others]).toEqual([1, 'rejected', []]);
  expect(task.reason).toContain(reason);
});

test('a witness is refused if it persists after the fix, or writes outside the tree', async () => {
  const witness = {
    format: 1,
    repo: '.',
    parent_sha: 'a',
    fix_sha: 'b',
    file: 'a.c',
    function: 'f',
    route: 'full_project',
    persists_after_fix: false,
    files: {},
    test: '',
    run: '',
  };
  const refusal = async (fields: object) =>
    (await forge('--witness', join(scratch({ w: JSON.stringify({ ...witness, ...fields }) }), 'w'))).error;
  expect(await refusal({ persists_after_fix: true })).toContain('persists after the fix');
  expect(await refusal({ files: { '../x': { base64: '', executable: false } } })).toContain('files.../x');
});

test('an advisory with no commit gives the releases on either side of its fix', async () => {
  const yaml = `id: PYSEC-0000-1
details: Text.
affected:
- package: {name: notes, ecosystem: PyPI}
  ranges: [{type: ECOSYSTEM, events: [{introduced: "0"}, {fixed: 1.11}]}]
  versions: [1.2, 1.10, 1.11rc1, 1.9]
`;
  const [advisory] = await readAdvisories(join(scratch({ 'a.yaml': yaml }), 'a.yaml'));
  const item = caseOfAdvisory(advisory, 'a.yaml');
  expect(item).toMatchObject({ vulnerable: { name: 'notes', version: '1.10' }, fixed: { version: '1.11' } });
});

test.each([
  "ImportError: cannot import name 'is_safe' from 'notes'",
  "AttributeError: module 'notes' has no attribute 'is_safe'",
  "TypeError: read() got an unexpected keyword argument 'is_safe'",
  './a_test.go:5:2: undefined: notes.is_safe',
])('a name of the fix is seen in: %s', (message) => {
  expect(namesFromFix(message, { vulnerable: 'def read()', fixed: 'def is_safe()' })).toEqual(['is_safe']);
  expect(namesFromFix(message, { vulnerable: 'def is_safe()', fixed: 'def is_safe()' })).toEqual([]);
});

test.each([
  "Corefile:2 - Error during parsing: Unknown directive 'limit'",
  'error: unrecognized arguments: --limit',
  'flag provided but not defined: -limit',
  'json: unknown field \\"limit\\"',
  'Error: No such option: --limit',
])('a setting of the fix is seen in: %s', (message) => {
  const vulnerable = 'limit := 3';
  expect(namesFromFix(message, { vulnerable, fixed: 'limit := get("limit")' })).toEqual(['limit']);
  expect(namesFromFix(message, { vulnerable, fixed: 'limit := 4' })).toEqual([]);
  expect(namesFromFix(message, { vulnerable: 'get("limit")', fixed: 'get("limit") + 1' })).toEqual([]);
});

test("a test belongs by the advisory's words, its exact id or its weakness", () => {
  const clues = {
    ids: ['CVE-2099-1'],
    text: 'Keys with spaces inject attributes.',
    cwe: ['CWE-1333'],
    areCommits: false,
    changedFunctions: 4,
  };
  expect(whyItBelongs({ id: 't.py::test_key_with_spaces[a]', text: '' }, clues)).toContain('key, space');
  expect(whyItBelongs({ id: 't.py::test_cve_2099_1', text: '' }, clues)).toBe('it cites CVE-2099-1');
  expect(whyItBelongs({ id: 't.py::test_header_reDoS', text: '' }, clues)).toBe('it is named for CWE-1333');
  expect(whyItBelongs({ id: 't.py::test_redose', text: '' }, clues)).toBeUndefined();
  expect(whyItBelongs({ id: 't.py::test_sorted_keys', text: '# CVE-2099-12' }, clues)).toBeUndefined();
});

test('only packages that the project declares and its tests use are installed', () => {
  const declared = [
    ...declaredPackages(
      'pyproject.toml',
      '[project]\nkeywords = ["json"]\n[dependency-groups]\ndev = ["PyYAML>=5", "ruff", "types-yaml", "dogpile.cache", "pytest_cov==2"]',
    ),
    ...declaredPackages(
      'setup.py',
      "setup(keywords=['os'], extras_require={'test': ['mock', 'pytest-xdist']})",
    ),
    ...declaredPackages('tox.ini', '[testenv]\ndeps =\n    -r other.txt\n    trio<1\ncommands = pytest'),
  ];
  const code =
    'import types\nimport dogpile.cache\nimport json\nimport os\nimport yaml\nfrom mock import patch\nimport trio\nimport undeclared';
  expect(packagesForTests(declared, code)).toEqual(['dogpile-cache', 'mock', 'pytest-cov', 'pyyaml', 'trio']);
});

test('a stored log is resumed, and its task has every setting', async () => {
  const outDir = packagePath('fixtures/stored/forge');
  const subjects = ['made', 'refused'].map((id) => ({
    item: caseFromLine({ id, cwe: [], repo: '.', fixed_sha: 'HEAD' }, 'the test', '.'),
  }));
  expect(forgeYield(await forgeTasks(subjects, { outDir, resume: true }))).toMatchObject({
    forged: 1,
    refusals: [{ cause: 'no-test', cases: 1 }],
    median_seconds: 5,
  });
  const stored = JSON.parse(readFileSync(join(outDir, 'made/meta.json'), 'utf8'));
  expect(taskMetaSchema.parse(stored).tests).toEqual(stored.tests);
});

test.each([
  ['test_a.py', 'from a import old, fresh\n\ndef test_kept():\n    old()\n\ndef test_gone():\n    fresh()\n'],
  [
    'a.test.mjs',
    "import { old, fresh } from './a.mjs';\ntest('kept', () => old());\ntest('gone', () => fresh());\n",
  ],
  ['a_test.go', 'package a\n\nfunc Test_kept(t *T) { old() }\n\nfunc Test_gone(t *T) { fresh() }\n'],
  ['ATest.java', 'class ATest {\n  @Test void kept() { old(); }\n  @Test void gone() { fresh(); }\n}\n'],
  ['tests/a.rs', 'use a::{old, fresh};\n#[test]\nfn kept() { old(); }\n#[test]\nfn gone() { fresh(); }\n'],
])('a new name takes only its own test out of %s', async (path, text) => {
  const trimmed = await trimTests(
    { path, text, before: '', isSource: false },
    { names: ['fresh'], places: [] },
  );
  expect(trimmed).toMatch(/kept[\s\S]*old\(\)/);
  expect(trimmed).not.toMatch(/fresh|gone/);
});

test("a library's field stays where a new field of the same name is taken out", async () => {
  const text = `package a
func TestGone(t *T) { use(own.Fresh) }
func TestAlsoGone(t *T) { use(own.Fresh) }
func TestKept(t *T) { use(theirs.Fresh) }
`;
  const trimmed = await trimTests(
    { path: 'a_test.go', text, before: '', isSource: false },
    { names: ['Fresh'], places: [{ line: 2, column: 31 }] },
  );
  expect(trimmed.match(/Test\w+/g)).toEqual(['TestKept']);
});
