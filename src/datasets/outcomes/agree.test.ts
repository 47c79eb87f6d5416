import { expect, it } from 'vitest';
import { agreeOnLabels } from '../index.js';
import { file, jsonl } from '../testing/tables.js';

it("compares an audit's decisions with outside labels, and leaves the undecided out", async () => {
  const outcomes = ['confirmed', 'label_correction', 'confirmed', 'undecided', 'not_measured', 'confirmed'];
  const audit = file(
    'outcomes.jsonl',
    jsonl(outcomes.map((outcome, n) => ({ dataset: 'BigVul', instance: String(n), outcome }))),
  );
  const outside = file('outside.csv', 'id,label\n0,vulnerable\n1,0\n2.0,secure\n3,1\n4,0\n8,1\n9,1\n');
  expect(await agreeOnLabels(audit, outside)).toEqual({
    n: 3,
    agreement: 2 / 3,
    chance: 4 / 9,
    kappa: expect.closeTo(0.4),
    table: [
      { first: '1', second: '1', count: 1 },
      { first: '1', second: '0', count: 1 },
      { first: '0', second: '0', count: 1 },
    ],
    disagreements: [{ id: 'bigvul:2', first: '1', second: '0' }],
    undecided: 2,
    only_in_first: 1,
    only_in_second: 2,
    warnings: [],
  });
});

it('takes any categories', async () => {
  const [a, b] = [
    file('a.csv', 'id,label\n1,red\n2,Blue\n3,green\n'),
    file('b.csv', 'id,label\n3,red\n2,blue\n1,red\n'),
  ];
  expect(await agreeOnLabels(a, b)).toMatchObject({ n: 3, kappa: expect.closeTo(0.5) });
});

it('leaves out the missing values of Python, R and spreadsheets, and reads numbers by value', async () => {
  const a = file('a.csv', 'id,label\n1,None\n2,NA\n3,#N/A\n4,2.0\n5,-1.0\n6,1\n');
  const b = file('b.csv', 'id,label\n1,1\n2,1\n3,1\n4,2\n5,-1\n6,1\n');
  expect(await agreeOnLabels(a, b)).toMatchObject({ n: 3, undecided: 3, kappa: 1, warnings: [] });
});

it('names the labels that only one table has', async () => {
  const a = file('a.csv', 'id,label\n1,1\n2,-1\n3,?\n');
  const { warnings } = await agreeOnLabels(a, file('b.csv', 'id,label\n1,1\n2,0\n3,0\n'));
  expect(warnings).toEqual([expect.stringContaining(`Only ${a} has the labels "-1", "?",`)]);
});

it.each([
  ['id,label\n1,1\n1,0\n', /line 3: 1 already has another label/],
  ['id,label\n7,1\n', /no id in common/],
  ['id,label\n1,bad\n2,good\n', /different labels/],
  ['dataset,id,label\na,1,1\nb,1,1\n', /could be a:1 or b:1/],
  ['id,grade\n1,1\n', /no column "label"/],
])('refuses %j', async (content, message) => {
  await expect(agreeOnLabels(file('a.csv', content), file('b.csv', 'id,label\n1,1\n2,0\n'))).rejects.toThrow(
    message,
  );
});
