import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { csv, file, fn } from '../datasets/testing/tables.js';
import { filesIn, packagePath } from '../host/index.js';
import { replaceTask } from '../repair/forge/replace-task.js';
import { cli, scratch, writeFiles } from '../testing/index.js';

const MINE = '{"findings": [], "note": "mine"}\n';
const DATASET = packagePath('examples/datasets/functions.csv');
const stored = (name) => packagePath('fixtures/stored/1', name);
const splitDataset = () =>
  file(
    'rows.csv',
    csv(
      ['train', 'valid', 'test'].flatMap((split) =>
        [0, 1].map((target) => ({ func: fn(split + target), target, split })),
      ),
    ),
  );
const project = () => scratch({ 'a.js': 'fs.readFileSync(request.query.name);\n' });

test.each([
  ['scan as text', (dir) => ['scan', project(), '--cwe', '22', '--out', `${dir}/out`]],
  ['scan as SARIF', (dir) => ['scan', project(), '--cwe', '22', '--format', 'sarif', '--out', `${dir}/out`]],
  ['scan as JSON', (dir) => ['scan', project(), '--cwe', '22', '--json', '--out', `${dir}/out`]],
  ['a baseline', (dir) => ['scan', project(), '--cwe', '22', '--write-baseline', `${dir}/out`]],
  ['a page', (dir) => ['report', stored('locate'), '--html', `${dir}/out`]],
  ['a report', (dir) => ['report', stored('locate'), '--out', dir]],
  ["VLoc's files", (dir) => ['export', stored('locate'), '--out', dir]],
  ["CVE-Bench's files", (dir) => ['export', stored('repair'), '--out', dir]],
  ['instances', (dir) => ['dataset', 'instances', DATASET, '--out', `${dir}/out`]],
  ['conflicts', (dir) => ['dataset', 'conflicts', DATASET, '--out', `${dir}/out`]],
  [
    'an evaluation',
    (dir) => ['dataset', 'evaluate', splitDataset(), '--seeds', '1', '--resamples', '9', '--out', dir],
  ],
])('%s replaces its own output and nothing else', async (_name, command) => {
  const dir = scratch();
  for (const _time of [1, 2]) expect(await cli(command(dir))).toMatchObject({ code: 0 });
  const last = (await filesIn(dir)).filter((name) => name !== 'report.md').at(-1);
  const other = scratch({ [last]: MINE });
  expect(await cli(command(other))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('would be replaced'),
  });
  expect([await filesIn(other), readFileSync(join(other, last), 'utf8')]).toEqual([[last], MINE]);
});

test.each([
  ['outcomes.jsonl', (dir) => ['audit', 'commit', '--repo', dir, '--fix', 'HEAD', '--out', dir]],
  ['report.html', (dir) => ['demo', '--offline', '--out', dir]],
  ['report.md', (dir) => ['report', stored('locate'), '--out', dir]],
  [
    'data/predict.jsonl',
    (dir) => ['dataset', 'evaluate', DATASET, '--detector', 'x=command:true', '--out', dir],
  ],
  [
    'detectors/x/O-seed-1/notes',
    (dir) => ['dataset', 'evaluate', DATASET, '--detector', 'x=command:true', '--out', dir],
  ],
  ['rows.jsonl', (dir) => ['dataset', 'instances', `${dir}/rows.jsonl`, '--out', `${dir}/rows.jsonl`]],
])("a user's %s is refused before any work", async (name, command) => {
  const dir = scratch({ [name]: MINE });
  expect(await cli(command(dir))).toMatchObject({ code: 2, stderr: expect.stringContaining('Move it away') });
  expect([await filesIn(dir), readFileSync(join(dir, name), 'utf8')]).toEqual([[name], MINE]);
});

test('an empty file is replaced, and a symlink is not', async () => {
  const dir = scratch({ empty: '' });
  symlinkSync('nowhere', join(dir, 'link'));
  const write = async (name) => (await cli(['dataset', 'conflicts', DATASET, '--out', join(dir, name)])).code;
  expect([await write('empty'), await write('link')]).toEqual([0, 2]);
});

test('a forged task replaces an earlier one, unless a file was added to that', async () => {
  const forged = () => scratch({ 'meta.json': 'new' });
  const target = scratch({ 'meta.json': 'old', 'diagnose.md': '' });
  await replaceTask(forged(), target);
  expect(readdirSync(target)).toEqual(['meta.json']);
  writeFiles(target, { 'notes.md': '' });
  await expect(replaceTask(forged(), target)).rejects.toThrow('holds notes.md');
});

test.each([
  [['--queue', 'nowhere'], '--queue'],
  [['--max-turns', '5'], 'other settings'],
])('--clean deletes nothing before %j is refused', async (flags, cause) => {
  const out = join(scratch(), 'run');
  cpSync(stored('repair'), out, { recursive: true });
  const before = await filesIn(out);
  const run = await cli([
    'repair',
    'run',
    '--tasks',
    stored('tasks'),
    '--agent',
    'baseline:abstain',
    '--out',
    out,
    '--clean',
    ...flags,
  ]);
  expect([run.stderr, await filesIn(out)]).toEqual([expect.stringContaining(cause), before]);
});

test.each([
  [['--run', 'tool --json x'], false],
  [['--run', '--json'], false],
  [['--run', 'tool --format json'], false],
  [['--oracle', 'wrong', '--json'], true],
])('an error after %j is JSON: %s', async (flags, isJson) => {
  const { code, stdout } = await cli(['audit', 'commit', ...flags]);
  expect([code, stdout.startsWith('{')]).toEqual([2, isJson]);
});
