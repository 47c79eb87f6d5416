import { expect, test } from 'vitest';
import { caseLabels, loadCases, openFixOnDisk, openSnapshots } from '../../cases/index.js';
import { caseFile } from '../../cases/testing/index.js';
import { gitRepository } from '../../testing/index.js';
import { functionLabels } from './function-labels.js';

async function labelsOf(before, after, fields = {}) {
  const { dir, commits } = gitRepository(before, after);
  const line = { id: 'one', repo: dir, cwe: ['CWE-22'], fixed_sha: commits[1], ...fields };
  const [item] = await loadCases(caseFile(line));
  const snapshots = openSnapshots({});
  return functionLabels(await openFixOnDisk(item, snapshots), await caseLabels(item, snapshots));
}

/** `«old|new»` marks what the fix changes. */
function fixOf(files) {
  const side = (group) =>
    Object.fromEntries(
      Object.entries(files).map(([path, text]) => [path, text.replace(/«([^|]*)\|([^»]*)»/g, group)]),
    );
  return [side('$1'), side('$2')];
}

test('labels are the functions whose code changed, in each language', async () => {
  const labels = await labelsOf(
    ...fixOf({
      'a.go':
        'package a\nfunc (s *S) Run() { f(«1|2») }\nfunc (t T) Run() { f(1«| /* why */») }\n«|func Added() {}»\n',
      'A.java': 'class A {\n void p(int a) { f(1); «|// why\n»}\n void p(String a) { f(«1|2»); }\n}\n',
      'a.js':
        'function outer() {\n function inner() { return /a«| »/; }\n}\nconst laid = () => f(1,«|\n  »2);\n',
      'a.ts': 'class C { m(): string { return "a« |  »b"; } }\n«function gone() {}|»\n',
      'a.py': [
        'def told():\n    """«Old|New»."""\n    f()«|  # why»\n',
        'def moved():\n    if a:\n        f()\n    «|    »g()\n',
        '«|@login_required\n»def view():\n    pass\n',
      ].join(''),
      'a.rs': 'fn read() { f(«1|2») }\nfn told() { «|// why\n»f() }\n',
      'a.c':
        'int copy(int n)\n{\n#define N «1|2»\n  return N;\n}\nint told(void)\n{\n#define M 1«| /* why */»\n  return M;\n}\n',
      'a.cpp': 'int Buffer::at(int i) { return «i|i % n»; }\n',
      'a.rb': 'def other\n  «1|2»\nend\n',
    }),
  );
  expect(labels).toEqual([
    'A.java::A.p@3',
    'a.c::copy',
    'a.cpp::Buffer.at',
    'a.go::S.Run',
    'a.js::inner',
    'a.py::moved',
    'a.py::view',
    'a.rs::read',
    'a.ts::C.m',
    'a.ts::gone',
  ]);
});

test('tests are no labels, even in a source file or a declared one', async () => {
  const fix = fixOf({
    'src/lib.rs': `#[cfg(not(test))]
fn real() { «1|2» }
#[cfg(any(test, unix))]
fn shared() { «1|2» }
#[tokio::test(flavor = "x")]
// why
#[ignore]
async fn lone() { «1|2» }
#[cfg(all(unix, test))]
impl S { fn support() { «1|2» } }
#[cfg(test)]
mod checks { fn helper() { «1|2» } }
fn last() { «1|2» }
`,
    'src/support.rs': '#![cfg(test)]\nfn helper() { «1|2» }\n',
    'a_test.go': 'package a\nfunc TestA() { f(«1|2») }\n',
  });
  expect(await labelsOf(...fix, { files: Object.keys(fix[0]) })).toEqual([
    'src/lib.rs::real',
    'src/lib.rs::shared',
    'src/lib.rs::last',
  ]);
});

test('a function that only moved, or whose line ends changed, is no label', async () => {
  const [kept, fixed] = ['function kept() {\n  return `a\nb`;\n}\n', 'function fixed() { return 1; }\n'];
  const after = {
    'old.js': null,
    'new.js': `\uFEFF${fixed.replace('1', '2')}${kept}`.replaceAll('\n', '\r\n'),
  };
  expect(await labelsOf({ 'old.js': kept + fixed }, after)).toEqual(['old.js::fixed']);
});

test('declared files narrow the labels', async () => {
  const fix = fixOf({ 'a.js': 'function a() { «1|2» }', 'b.js': 'function b() { «1|2» }' });
  expect(await labelsOf(...fix, { files: ['b.js'] })).toEqual(['b.js::b']);
});

test.each([
  ['no existing named function', { 'a.js': 'const LIMIT = «9|1»;\nfunction a() {}\n«|function b() {}»' }],
  ['no source in Go, Java', { 'a.php': '<?php function a() { return «1|2»; }' }],
])('says that a fix changes %s', async (cause, files) => {
  await expect(labelsOf(...fixOf(files))).rejects.toThrow(cause);
});
