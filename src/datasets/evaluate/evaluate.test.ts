import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { packagePath } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import {
  correctDatasets,
  type EvaluateOptions,
  type Evaluation,
  evaluateDetectors,
  readEvaluation,
} from '../index.js';
import { asSpreadsheet, csv, file, jsonl, primeVul, readJsonl } from '../testing/tables.js';

/** Each row's id, released label, outcome, and the scores of the O-trained and the C-trained model. */
const ROWS: Record<string, [number, number, string, number, number][]> = {
  train: [
    [1, 1, 'confirmed', 0, 0],
    [2, 0, '', 0, 0],
    [3, 1, 'label_correction', 0, 0],
  ],
  valid: [
    [11, 1, 'confirmed', 0.9, 0.7],
    [12, 1, 'label_correction', 0.6, 0.3],
    [13, 0, '', 0.4, 0.2],
  ],
  test: [
    [21, 1, 'confirmed', 0.95, 0.8],
    [22, 1, 'confirmed', 0.7, 0.6],
    [23, 1, 'label_correction', 0.8, 0.1],
    [24, 1, 'undecided', 0.1, 0.9],
    [25, 0, '', 0.2, 0.2],
    [26, 0, '', 0.65, 0.75],
  ],
};
const ALL = Object.values(ROWS).flat();
const SCORES = ALL.flatMap(([id, , , O, C]) => [
  { id, train: 'O', score: O },
  { id, train: 'C', score: C },
]);
const scoresIn = (rows: Record<string, unknown>[]) => [`mine=scores:${file('s.csv', csv(rows))}`];

let study: { files: string[]; corrected: string };
const evaluate = (options: Partial<EvaluateOptions>) =>
  evaluateDetectors({ ...study, resamples: 200, ...options });
const runs = ({ detectors }: Evaluation) =>
  Object.fromEntries(detectors[0].settings.map(({ setting, runs: [run] }) => [setting, run]));

beforeAll(async () => {
  const files = Object.entries(ROWS).map(([split, rows]) =>
    file(`primevul_${split}.jsonl`, jsonl(rows.map(([id, label]) => primeVul(id, label)))),
  );
  files.push(
    file('primevul_test_paired.jsonl', jsonl([21, 25, 22, 26].map((id) => primeVul(id, Number(id < 25))))),
  );
  const outcomes = file(
    'o.csv',
    csv(ALL.filter(([, label]) => label).map(([id, , outcome]) => ({ id, outcome }))),
  );
  study = { files, corrected: join(scratch(), 'release') };
  await correctDatasets({ files, outcomes: [outcomes], out: study.corrected });
});

describe('a file of scores', () => {
  it('gives the five settings, with thresholds from the validation rows', async () => {
    const out = join(scratch(), 'evaluation');
    const evaluation = await evaluate({ detectors: scoresIn(SCORES), out });
    expect(runs(evaluation)).toMatchObject({
      'O/O': {
        threshold: 0.6,
        confusion: { tp: 3, fp: 1, fn: 1, tn: 1 },
        pairs: { correct: 1, both_vulnerable: 1 },
      },
      'O/C': { threshold: 0.6, confusion: { tp: 2, fp: 2, fn: 0, tn: 1 } },
      'C/C': {
        threshold: 0.7,
        confusion: { tp: 1, fp: 1, fn: 1, tn: 2 },
        pairs: { correct: 1, reversed: 1 },
      },
      'O/E': { threshold: 0.6, confusion: { tp: 2, fp: 1, fn: 0, tn: 1 } },
      'C/E': { threshold: 0.7, confusion: { tp: 1, fp: 1, fn: 1, tn: 1 } },
    });
    const [{ settings, changes }] = evaluation.detectors;
    expect(settings[0].metrics).toMatchObject({
      f1: { value: 0.75, sd: null },
      auroc: { value: 0.75 },
      pair_accuracy: { value: 0.5 },
    });
    expect(changes[0]).toMatchObject({
      from: 'O/O',
      to: 'O/C',
      metrics: { f1: { value: expect.closeTo(2 / 3 - 0.75) } },
    });
    expect(evaluation.test_sets[0]).toEqual({
      labels: 'O',
      rows: 6,
      vulnerable: 4,
      pairs: 2,
      always_vulnerable_f1: 0.8,
      majority_accuracy: 4 / 6,
    });
    expect(await readEvaluation(out)).toEqual(evaluation);
  });

  it('can reselect or fix the threshold', async () => {
    const thresholds = async (options: Partial<EvaluateOptions>) =>
      Object.values(runs(await evaluate({ detectors: scoresIn(SCORES), ...options }))).map(
        ({ threshold }) => threshold,
      );
    expect(await thresholds({ reselectThreshold: true })).toEqual([0.6, 0.9, 0.7, 0.9, 0.7]);
    expect(await thresholds({ threshold: 0.1, thresholds: { mine: 0.5 } })).toEqual(Array(5).fill(0.5));
  });

  it('reads the same from a spreadsheet with decimal commas', async () => {
    const saved = asSpreadsheet(csv(SCORES)).replaceAll('.', ',');
    const evaluation = await evaluate({ detectors: [`scores:${file('s.csv', saved)}`] });
    expect(runs(evaluation)).toEqual(runs(await evaluate({ detectors: scoresIn(SCORES) })));
  });

  it('averages seeds, and pairs the resamples between detectors', async () => {
    const seeds = ALL.flatMap(([id, label]) => [
      { id, seed: 1, score: label },
      { id, seed: 2, score: 0 },
    ]);
    const path = file('s.csv', csv(seeds));
    const evaluation = await evaluate({
      corrected: undefined,
      threshold: 0.5,
      detectors: [`a=scores:${path}`, `b=scores:${path}`],
    });
    const [{ settings }] = evaluation.detectors;
    expect(settings).toMatchObject([
      { setting: 'O/O', metrics: { f1: { value: 0.5, sd: expect.closeTo(Math.SQRT1_2) } } },
    ]);
    const [low, high] = settings[0].metrics.accuracy.interval as number[];
    expect(high - low).toBeGreaterThan(0.2);
    // Paired draws never differ, which leaves Wilson's bound for 0 of 6 commits.
    expect(evaluation.comparisons).toMatchObject([
      {
        first: 'a',
        second: 'b',
        metrics: {
          accuracy: { value: 0, interval: [expect.closeTo(-0.3903, 4), expect.closeTo(0.3903, 4)] },
        },
      },
    ]);
  });

  it('may lack rows, which are counted and left out of every setting', async () => {
    const partial = [
      ...SCORES.filter(({ id, train }) => id !== 26 || train === 'O'),
      { id: 99, train: 'O', score: 1 },
    ];
    const { detectors, warnings } = await evaluate({ detectors: scoresIn(partial) });
    expect(detectors[0].settings.map(({ rows }) => rows)).toEqual([5, 4, 4, 3, 3]);
    expect(warnings.join()).toMatch(/1 scores of mine are for ids that no row has.*no score for 1 test rows/);
  });

  it.each([
    [[{ id: 21, score: 'high' }], /line 2: the score "high" is not a number/],
    [
      [
        { id: 21, score: 1 },
        { id: 21, score: 0 },
      ],
      /line 3: 21 has a second score/,
    ],
    [[{ id: 21, score: 1 }], /--threshold mine=0.5/],
    [[{ id: 99, score: 1 }], /no score has the id of a row/],
  ])('is refused for %j', async (rows, message) => {
    await expect(evaluate({ detectors: scoresIn(rows) })).rejects.toThrow(message);
  });
});

describe('a command', () => {
  const script = `
    const fs = require('node:fs');
    const [step, ...rest] = process.argv.slice(2);
    const flag = (name) => rest[rest.indexOf('--' + name) + 1];
    const read = (name) => fs.readFileSync(flag(name), 'utf8').trim().split('\\n').map((line) => JSON.parse(line));
    fs.appendFileSync(__dirname + '/calls', step[0]);
    if (step === 'train') fs.writeFileSync(flag('model') + '/seen', JSON.stringify([flag('seed'), ...['train', 'valid'].map((name) => read(name).map((row) => row.target).join(''))]));
    else fs.writeFileSync(flag('output'), read('input').map(({ id }) => JSON.stringify({ id, score: Number(/1$/.test(id)) })).join('\\n'));`;

  it('is trained on each set of labels and seed, never sees a test label, and is not trained twice', async () => {
    const dir = scratch({ 'detector.cjs': script });
    const out = join(dir, "$(it's out)");
    const options = { detectors: [`net=command:node ${dir}/detector.cjs`], seeds: 2, out };
    const evaluation = await evaluate(options);
    expect(runs(evaluation)['C/C'].confusion).toEqual({ tp: 1, fp: 0, fn: 1, tn: 3 });
    const seen = (run: string) =>
      JSON.parse(readFileSync(join(out, 'detectors/net', run, 'model/seen'), 'utf8'));
    expect([seen('O-seed-1'), seen('C-seed-2')]).toEqual([
      ['1', '101', '110'],
      ['2', '100', '100'],
    ]);
    expect(readJsonl(join(out, 'data/predict.jsonl')).map(Object.keys)).toEqual(
      Array(9).fill(['id', 'idx', 'func']),
    );

    const calls = () => readFileSync(join(dir, 'calls'), 'utf8');
    expect(await evaluate(options)).toEqual(evaluation);
    expect(calls()).toBe('tp'.repeat(4));
    await evaluate({ ...options, seeds: 1, retrain: true });
    expect(calls()).toBe('tp'.repeat(6));
    appendFileSync(join(dir, 'detector.cjs'), '\n// changed');
    await evaluate({ ...options, seeds: 1 });
    expect(calls()).toBe('tp'.repeat(8));
  });

  it('that fails gives no result, and the end of its log', async () => {
    const out = scratch();
    await expect(evaluate({ detectors: ['command:echo no GPU >&2; exit 3;'], out })).rejects.toThrow(
      /exited with 3.*train\.log:\nno GPU/s,
    );
    await expect(evaluate({ detectors: ['command:true'] })).rejects.toThrow(/did not write its --output/);
    expect(existsSync(join(out, 'evaluation.json'))).toBe(false);
  });
});

it('refuses files without splits, or that the release was not made from', async () => {
  const other = [file('p.jsonl', jsonl([primeVul(21, 1, { func: 'other' })]))];
  await expect(evaluate({ files: other, corrected: undefined })).rejects.toThrow(/does not say which split/);
  await expect(evaluate({ files: other })).rejects.toThrow(/another body or label for primevul:21/);
  await expect(evaluate({ corrected: scratch() })).rejects.toThrow(/has no rows\.jsonl/);
  await expect(evaluate({ detectors: ['linevol'] })).rejects.toThrow(/is no detector/);
});

it('has a token detector that learns, and repeats itself', async () => {
  const example = {
    files: [packagePath('examples/datasets/functions.csv')],
    corrected: join(scratch(), 'release'),
  };
  await correctDatasets({
    ...example,
    outcomes: [packagePath('examples/datasets/outcomes.csv')],
    out: example.corrected,
  });
  const evaluation = await evaluate(example);
  for (const { metrics } of evaluation.detectors[0].settings)
    expect(metrics.auroc.value).toBeGreaterThan(0.8);
  expect(evaluation.warnings).toEqual([]);
  expect(await evaluate(example)).toEqual(evaluation);
});
