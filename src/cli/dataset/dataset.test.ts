import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { asSpreadsheet, bigVul, csv, fn } from '../../datasets/testing/tables.js';
import { packagePath } from '../../host/index.js';
import { cli, scratch } from '../../testing/index.js';

it('goes from a raw file to the five-setting table, as the manual says', async () => {
  const manual = readFileSync(packagePath('docs/datasets.md'), 'utf8');
  const [, commands = '', shown = ''] = manual.match(/```sh\n(.*?)```.*?```text\n(.*?)```/s) ?? [];
  const cwd = scratch();
  let output = '';
  for (const line of commands.trim().split('\n')) {
    const args = line
      .split(' ')
      .slice(1)
      .map((word) => (word.startsWith('examples/') ? packagePath(word) : word));
    const { code, stdout, stderr } = await cli(args, { cwd });
    expect(code, stderr).toBe(0);
    output = stdout;
  }
  expect(shown.match(/[OC]\/[OCE] +\d/g)).toHaveLength(5);
  expect(output).toContain(shown);
});

it("gives the kappa of VulValidate's Table 3(a)", async () => {
  const labels = (...counts: number[]) =>
    counts.flatMap((count, n) => Array(count).fill(1 - (n % 2))).map((label, id) => ({ id, label }));
  const cwd = scratch({ 'a.csv': csv(labels(48, 44)), 'b.csv': asSpreadsheet(csv(labels(31, 17, 4, 40))) });
  const result = (await cli(['dataset', 'agree', 'a.csv', 'b.csv', '--json'], { cwd })).json();
  expect(result).toMatchObject({
    n: 92,
    agreement: expect.closeTo(0.772, 3),
    chance: expect.closeTo(0.495, 3),
    kappa: expect.closeTo(0.548, 3),
  });
  expect(result.disagreements).toHaveLength(21);
  expect((await cli(['dataset', 'agree', 'a.csv', 'b.csv'], { cwd })).stdout).toMatch(
    /92 +77\.2% +49\.5% +0\.548/,
  );
});

it('gives the same results for files that a spreadsheet saved', async () => {
  const rows = csv([bigVul(1, 1), bigVul(2, 1), bigVul(3, 0, { func_before: ` ${fn(1)}` }), bigVul(4, 0)]);
  const results = async (save: (text: string) => string) => {
    const cwd = scratch({
      'b.csv': save(rows),
      'o.csv': save('id,outcome\n1,confirmed\n2,label_correction\n'),
    });
    const printed = [];
    for (const command of [
      'stats b.csv --outcomes o.csv --json',
      'conflicts b.csv',
      'instances b.csv --out i.jsonl',
      'correct b.csv --outcomes o.csv --out out',
    ]) {
      printed.push((await cli(['dataset', ...command.split(' ')], { cwd })).stdout);
    }
    const read = (path: string) => readFileSync(join(cwd, path), 'utf8');
    const written = ['i.jsonl', 'out/rows.jsonl', 'out/merged/train.jsonl'].map(read);
    return {
      printed,
      written,
      corrected: read('out/corrected/bigvul/b.csv').replace(/.*/, (header) => header.toLowerCase()),
    };
  };
  const clean = await results((text) => text);
  expect(JSON.parse(clean.printed[0])).toMatchObject({
    rows: 4,
    vulnerable: 2,
    distinct_vulnerable: 2,
    conflicts: 1,
  });
  expect(await results(asSpreadsheet)).toEqual(clean);
});

it('maps columns, names datasets and shows cells as text', async () => {
  const cwd = scratch({ 'a=b.csv': csv([{ src: 'x', bad: 1, project: '\x1b[31mred' }]) });
  const stats = async (path: string) =>
    (await cli(['dataset', 'stats', path, '--column', 'body=src', '--column', 'label=bad'], { cwd })).stdout;
  expect(await stats('mine=a=b.csv')).toMatch(/^mine +table +1 +1/m);
  expect(await stats('a=b.csv')).toContain('\\u001b[31mred');
});

it('exits with 2 and one JSON document for a bad row', async () => {
  const { code, json, stderr } = await cli(['dataset', 'stats', 't.csv', '--json'], {
    cwd: scratch({ 't.csv': 'func,target\nx,1\ny,2\n' }),
  });
  expect([code, json()]).toEqual([2, { error: 't.csv, line 3: the label "2" is neither 0 nor 1' }]);
  expect(stderr).toContain('line 3');
});
