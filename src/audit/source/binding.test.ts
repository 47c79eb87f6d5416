import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Files, git, gitRepository, scratch } from '../../testing/index.js';
import type { Label } from '../model/binding.js';
import { AuditSession } from '../session.js';
import { OVERFLOW, plan, versions } from '../testing/index.js';
import { bindFix } from './bind-fix.js';
import { checkPlan } from './check-plan.js';
import { composeTree, unitsOf } from './compose-tree.js';
import { loadInstances } from './instances.js';
import { openTarget } from './open-target.js';
import { reclassify } from './reclassify.js';

async function bind(vulnerable: Files, fix: Files, labels?: Partial<Label>[]) {
  const { dir } = gitRepository(vulnerable, fix);
  const named = labels?.map((label, at) => ({ dataset: 'set', instance: String(at), ...label }));
  return { dir, ...(await bindFix(await openTarget({ repo: dir, fix: 'HEAD' }), { labels: named })) };
}

test("a commit's instances are the changed functions of its code", async () => {
  const [before, after] = versions(
    'int a() { return «1|2»; }\nint same() { return 0; }\n«int gone() {}|int added() {}»\n',
  );
  const { binding } = await bind(
    { 'x.c': before, 'tests/t.c': before, 'driver.c': 'int main() {}', Makefile: '' },
    {
      'x.c': after,
      'tests/t.c': after,
      'driver.c': 'int main() { a(); }',
      Makefile: 'test:',
      'crash.bin': 'x',
    },
  );
  expect(binding.labels.map(({ function_id }) => function_id)).toEqual(['x.c:a', 'x.c:gone']);
  expect(binding.files.map(({ path, role }) => `${path} ${role}`)).toEqual([
    'Makefile build',
    'crash.bin test',
    'driver.c test',
    'tests/t.c test',
    'x.c code',
  ]);
  expect(binding.skipped).toContainEqual({ file: 'x.c', function: 'added', reason: 'added by the fix' });
});

test('labels bind by name, by body alone, or not at all', async () => {
  const body = 'static int store(char *slots, int at) {\nslots[at] = 1;\nreturn 0;\n}';
  const { binding } = await bind({ ...OVERFLOW[0], 'other.c': 'int idle() { return 0; }' }, OVERFLOW[1], [
    { function: 'put' },
    { body },
    { body: body.replace('slots[at] = 1;\n', '') },
    { file: 'other.c', function: 'idle' },
    { function: 'absent' },
    { body: 'void unrelated(void) { beep(); }' },
  ]);
  expect(binding.labels.map(({ function_id, body_match }) => [function_id, body_match])).toEqual([
    ['lib.c:put', null],
    ['lib.c:store', 'cosmetic'],
    ['lib.c:store', 'truncated'],
    ['other.c:idle', null],
    [null, null],
    [null, null],
  ]);
  expect(binding.labels[4]?.barrier).toContain('the parent commit has no absent');
});

test.each([
  ['drivers/x.c', '#include <linux/module.h>\nint f() { return «1|2»; }', /kernel or a virtual machine/],
  ['x.rb', 'def f\n  «1|2»\nend\n', /instrumentation for ruby/],
])('%s cannot be measured', async (path, text, reason) => {
  const [before, after] = versions(text);
  expect((await bind({ [path]: before }, { [path]: after })).binding.labels[0]?.barrier).toMatch(reason);
});

test('every hybrid holds the chosen version of each function where it says, byte for byte', async () => {
  const text = `/* \xe9 */\r\n#define N «1|2»\r\n${['a', 'b', 'c'].map((name) => `int ${name}() {\r\n«|  x();\r\n»  return N;\r\n}\r\n`).join('')}`;
  const [before, after] = versions(text).map((one) => Buffer.from(one, 'latin1')) as [Buffer, Buffer];
  const { binding, sources } = await bind({ 'x.c': before }, { 'x.c': after });
  const compose = (applied: string[]) =>
    composeTree({ binding, sources, driver: new Map(), carryBuild: true }, new Set(applied));
  expect(compose([]).files.get('x.c')?.content).toEqual(before);
  expect(compose(unitsOf(binding)).files.get('x.c')?.content).toEqual(after);
  fc.assert(
    fc.property(fc.subarray(unitsOf(binding)), (applied) => {
      const { files, placements } = compose(applied);
      const lines = files.get('x.c')?.content.toString('latin1').split('\n') ?? [];
      expect(placements).toHaveLength(3);
      for (const { id, startLine, endLine, shift } of placements) {
        const extent = binding.functions.find((bound) => bound.id === id)?.[
          applied.includes(id) ? 'fixed' : 'vulnerable'
        ];
        expect(
          lines
            .slice(startLine - 1, endLine)
            .join('\n')
            .trim(),
        ).toBe(extent?.text);
        expect(startLine + shift).toBe(extent?.start_line);
      }
    }),
  );
});

test('a plan may only add files, and has to fit its route and the source', async () => {
  const { binding, dir } = await bind(...OVERFLOW);
  const check = (fields: Parameters<typeof plan>[0]) => () =>
    checkPlan(plan({ functions: ['store'], run: './t', ...fields }), binding, dir);
  expect(check({})().plan.functions).toEqual(['lib.c:store']);
  expect(check({ files: { 'lib.h': '' } })).toThrow('only adds files');
  expect(check({ files: { 'lib.c/x': '' } })).toThrow('only adds files');
  expect(check({ files: { '../x': '' } })).toThrow('plain relative path');
  expect(check({ functions: ['nobody'] })).toThrow('Choose from: lib.c:store');
  expect(check({ route: 'extracted_function' })).toThrow('{{function:lib.c:store}}');
  expect(check({ files: { 'a.c': '{{function:store}}' } })).toThrow('extracted_function');
  expect(check({ disputed_lines: { store: [1] } })).toThrow('not 1');
  expect(check({ oracle: { type: 'assertion', violated_when: { exit_code: 1 } } })).toThrow('property');
});

const load = (text: string) => loadInstances(join(scratch({ 'in.jsonl': text }), 'in.jsonl'));
const row = (fields: object) =>
  JSON.stringify({ dataset: 'BigVul', repo: 'owner/name', function: 'f', ...fields });

test('instances are grouped by commit, and what is expected of them is dropped', async () => {
  const rows = [
    row({ instance: 1, fix_sha: 'abcdef1?w=1', expected: 'confirmed', cwe: 'CWE-119', file: 'None' }),
    row({
      instance: '2',
      fix_sha: 'abcdef1234#diff-9',
      repo: 'https://github.com/owner/name.git',
      cwe: [20],
    }),
    row({ instance: 3, fix_sha: 'v1~2', cve: null, cwe: '' }),
  ];
  const groups = await load(`\ufeff${rows.join('\r\n')}\r\n\r\n`);
  expect(
    groups.map(({ repo, fix, labels }) => [
      repo,
      fix,
      labels?.map(({ instance, cwe, file }) => [instance, cwe, file]),
    ]),
  ).toEqual([
    [
      'https://github.com/owner/name',
      'abcdef1234',
      [
        ['1', ['CWE-119'], undefined],
        ['2', ['CWE-20'], undefined],
      ],
    ],
    ['https://github.com/owner/name', 'v1~2', [['3', [], undefined]]],
  ]);
  expect(JSON.stringify(groups)).not.toMatch(/expected|confirmed/);
});

test('a bad instance is named by its line', async () => {
  const good = row({ instance: 1, fix_sha: 'abc' });
  await expect(load(`${good}\n${row({ instance: 2 })}`)).rejects.toThrow('in.jsonl:2: fix_sha: is missing');
  await expect(load(`${good}\n${good}`)).rejects.toThrow(/also at .*in.jsonl:1/);
  await expect(load(row({ instance: 1, fix_sha: 'abc', function: '' }))).rejects.toThrow(
    'the function, its body or both',
  );
  await expect(load('\n')).rejects.toThrow('no instance');
});

test('instances may be a JSON array', async () => {
  const rows = [row({ instance: 1, fix_sha: 'abc' }), row({ instance: 2, fix_sha: 'abc' })];
  expect(await load(`\ufeff [\r\n${rows.join(',\r\n')}\r\n]`)).toEqual(await load(rows.join('\n')));
  await expect(load(`[${rows[0]}, ${row({ instance: 2 })}]`)).rejects.toThrow('item 2: fix_sha');
});

const [OLD, NEW] = versions(
  'int keep(int n) {\n  return n + 1;\n}\n\nint mend(int n) {\n«|  if (n > 8) return 0;\n»  return n;\n}\n',
);
const partOf = (text, name) => text.split('\n\n').find((part) => part.includes(name));

test.each([
  ['a renamed file', { 'a.c': null, 'lib/b.c': NEW }, 'lib/b.c'],
  ['a move within the file', { 'a.c': `${partOf(NEW, 'mend')}\n${partOf(NEW, 'keep')}\n` }, undefined],
  ['a move to a new file', { 'a.c': partOf(NEW, 'keep'), 'b.c': partOf(NEW, 'mend') }, 'b.c'],
  ['a move to an old file', { 'a.c': '', 'other.c': `int idle() { return 0; }\n${NEW}` }, 'other.c'],
])('a function is followed through %s', async (_, fix, fixedFile) => {
  const parent = { 'a.c': OLD, 'other.c': 'int idle() { return 0; }\n' };
  const { binding, sources } = await bind(parent, fix);
  expect(binding.skipped).toEqual([]);
  expect(binding.functions.map(({ id, fixed_file, changes }) => [id, fixed_file, changes[0].kind])).toEqual([
    ['a.c:mend', fixedFile, 'guard'],
  ]);
  expect(await reclassify(binding, sources)).toEqual(binding.functions);
  for (const carryBuild of [true, false]) {
    for (const applied of [[], ['declarations'], ['a.c:mend'], unitsOf(binding)]) {
      const { files, placements } = composeTree(
        { binding, sources, driver: new Map(), carryBuild },
        new Set(applied),
      );
      const fixed = applied.includes('a.c:mend');
      expect([...files.values()].some((file) => file?.content.includes('n > 8'))).toBe(fixed);
      expect(placements).not.toEqual([]);
      for (const { file, startLine, endLine } of placements) {
        const lines = String(files.get(file).content).split('\n');
        expect(lines.slice(startLine - 1, endLine).join('\n')).toBe(partOf(fixed ? NEW : OLD, 'mend').trim());
      }
    }
  }
  const labelled = await bind(parent, fix, [{ file: fixedFile, function: 'mend' }, { function: 'keep' }]);
  expect(labelled.binding.labels.map(({ function_id }) => function_id)).toEqual(['a.c:mend', 'a.c:keep']);
  expect(labelled.binding.functions[1].changes).toEqual([]);
});

test('a moved function has changed if its names mean something else in the new file', async () => {
  const read = 'def read(p):\n    return load(p)\n';
  const { binding } = await bind(
    { 'a.py': `from pickle import load\n${read}` },
    { 'a.py': 'from pickle import load\nfrom b import read\n', 'b.py': `from json import load\n${read}` },
    [{ function: 'read' }],
  );
  expect(binding.functions[0].changes.map(({ kind, text }) => `${kind} ${text}`)).toContain('context load');
});

const SAMPLES = {
  py: 'def f(p):\n    return «1|2»\n',
  js: 'exports.f = (p) => «1|2»;\n',
  c: 'int f(int p) { return «1|2»; }\n',
};

test.each([
  ['lib/regressor.py', {}, 'code'],
  ['pocket.js', {}, 'code'],
  ['lib/regression.py', {}, 'code'],
  ['pkg/test_mode.py', { 'pkg/app.py': 'from . import test_mode\n' }, 'code'],
  ['web/test/client.py', { 'web/admin.py': 'from web.test import Client\n' }, 'code'],
  ['src/testing/parse.js', { 'src/index.js': "require('./testing/parse');\n" }, 'code'],
  ['src/test_pattern.c', { 'src/draw.c': 'int draw() { return f(1); }\n' }, 'code'],
  ['pkg/test_mode.py', { 'tests/test_a.py': 'from pkg import test_mode\n' }, 'test'],
  ['tests/parse.js', { 'src/index.js': "require('./parse');\n" }, 'test'],
  ['tests/stub.c', { 'src/draw.c': 'int draw() { return f(1); }\n' }, 'test'],
  ['poc.py', {}, 'test'],
])('%s beside %j is %s', async (path, others, role) => {
  const [before, after] = versions(SAMPLES[path.split('.')[1]]);
  const { binding } = await bind({ ...others, [path]: before, 'x.c': OLD }, { [path]: after, 'x.c': NEW });
  expect(binding.files.find((file) => file.path === path).role).toBe(role);
});

test('the only source file that a fix changes is audited, unless it holds tests', async () => {
  const audited = async (text) => {
    const [before, after] = versions(text);
    return (await bind({ 'lib/test_mode.py': before }, { 'lib/test_mode.py': after })).binding.labels.length;
  };
  expect(await audited(SAMPLES.py)).toBe(1);
  expect(await audited(SAMPLES.py.replace('def f', 'def test_f'))).toBe(0);
});

test('nothing that the audited repository configures runs', async () => {
  const marks = scratch();
  const { dir } = gitRepository(
    { 'a.c': OLD, 'test_a.c': OLD, '.gitattributes': '* filter=x diff=x\n' },
    { 'a.c': NEW, 'test_a.c': NEW },
  );
  const settings = ['core.fsmonitor', 'core.pager', 'diff.external', 'diff.x.textconv', 'diff.x.command'];
  for (const key of [...settings, 'filter.x.clean', 'filter.x.smudge'])
    git(dir, 'config', key, `touch ${join(marks, key)}; cat`);
  writeFileSync(join(dir, '.git/info/attributes'), '* filter=x diff=x\n');
  const session = await AuditSession.create(scratch(), { repo: dir, fix: 'HEAD' }, {});
  expect(session.measurable).toHaveLength(1);
  expect(readdirSync(marks)).toEqual([]);
});
