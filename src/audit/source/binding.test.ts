import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openRepository } from '../../cases/index.js';
import { type Files, gitRepository, scratch } from '../../testing/index.js';
import type { Label } from '../model/binding.js';
import { OVERFLOW, plan, versions } from '../testing/index.js';
import { bindCommit } from './bind-commit.js';
import { checkPlan } from './check-plan.js';
import { composeTree, unitsOf } from './compose-tree.js';
import { loadInstances } from './instances.js';

async function bind(vulnerable: Files, fix: Files, labels?: Partial<Label>[]) {
  const { dir } = gitRepository(vulnerable, fix);
  const named = labels?.map((label, at) => ({ dataset: 'set', instance: String(at), ...label }));
  return { dir, ...(await bindCommit(await openRepository(dir), { repo: dir, fix: 'HEAD', labels: named })) };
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
  ['x.go', 'package x\nfunc f() int { return «1|2» }', /instrumentation for go/],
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
  await expect(load(`${good}\n${good}`)).rejects.toThrow('also on line 1');
  await expect(load(row({ instance: 1, fix_sha: 'abc', function: '' }))).rejects.toThrow(
    'the function, its body or both',
  );
  await expect(load('\n')).rejects.toThrow('no instance');
});
