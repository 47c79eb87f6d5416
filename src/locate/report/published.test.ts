import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratch } from '../../testing/index.js';
import { fractionOf, readPublishedScores } from './published.js';

const read = (text: string) => readPublishedScores(join(scratch({ 'scores.csv': text }), 'scores.csv'));

test('a sheet as a spreadsheet saves it gives the same scores as a clean one', async () => {
  const clean = await read('model,file_f1,true_negative_rate\n"One, large",0.229,\nTwo,0.5,0.91\n');
  expect(clean).toMatchObject([
    { model: 'One, large', file_f1: 0.229, true_negative_rate: null },
    { model: 'Two', file_f1: 0.5, true_negative_rate: 0.91 },
  ]);
  expect(await read('\ufeffModel;File F1;TNR\r\nOne, large;0,229;n/a\r\nTwo; 0,5 ;91 %\r\n\r\n')).toEqual(
    clean,
  );
});

test.each([
  'Total,1.7',
  'TOTAL:,',
  'Grand Total,0.7',
  'Average (2 models),0.35',
  'Mean of all models,35%',
  'Summe,0.7',
])('passes over the totals row %j', async (row) => {
  const scores = await read(`model,file_f1\nTotalCoder-7B,0.2\nMean Teacher,0.5\n${row}\n`);
  expect(scores.map(({ model }) => model)).toEqual(['TotalCoder-7B', 'Mean Teacher']);
});

test.each([
  ['model,file_f1\nOne,0.2\nTwo,22.9\n', /line 3.*file_f1 is "22.9"/s],
  ['model,file_f1\nOne,-0.2\n', /line 2.*"-0.2"/s],
  ['model,file_f1\n,0.2\n', /line 2.*no name/s],
  ['model,score\nOne,0.2\n', /no column "file_f1"/],
  ['model,file_f1\n', /no scores/],
])('refuses %j', async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test('a fraction means the same with a point, with a comma and as a percentage', () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 1000 }), (thousandths) => {
      const value = thousandths / 1000;
      for (const text of [`${value}`, `${value}`.replace('.', ','), `${thousandths / 10}%`])
        expect(fractionOf('f1', text)).toBe(value);
    }),
  );
});
