import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { sha256 } from '../../host/index.js';
import { cli, scratch, writeFiles } from '../../testing/index.js';
import { datasetStats, reviewKeySchema, type SampleOptions, sampleForReview, scoreReview } from '../index.js';
import { asSpreadsheet, bigVul, csv, file, jsonl, readCsv } from '../testing/tables.js';

const instances = (dataset: string, outcome: string, from: number, count: number) =>
  Array.from({ length: count }, (_, n) => ({ dataset, instance: String(from + n), outcome }));

async function sample(rows: Record<string, unknown>[], options: Partial<SampleOptions> = {}) {
  const [out, outcomes] = [join(scratch(), 'review'), [file('outcomes.jsonl', jsonl(rows))]];
  const summary = await sampleForReview({ outcomes, out, ...options });
  return {
    out,
    outcomes,
    summary,
    key: reviewKeySchema.parse(JSON.parse(readFileSync(join(out, 'key.json'), 'utf8'))),
  };
}

it('samples within each dataset and decision, by the seed alone, and mixes the groups', async () => {
  const rows = [
    ...instances('a', 'confirmed', 0, 50),
    ...instances('a', 'label_correction', 50, 30),
    ...instances('a', 'undecided', 80, 9),
    ...instances('b', 'label_correction', 0, 4),
  ];
  const { key } = await sample(rows, { perGroup: 10 });
  expect(key.groups).toEqual([
    { dataset: 'a', outcome: 'confirmed', population: 50, sampled: 10 },
    { dataset: 'a', outcome: 'label_correction', population: 30, sampled: 10 },
    { dataset: 'b', outcome: 'label_correction', population: 4, sampled: 4 },
  ]);
  expect(new Set(key.packets.map(({ dataset, id }) => dataset + id)).size).toBe(24);
  expect(new Set(key.packets.slice(0, 10).map(({ outcome }) => outcome)).size).toBe(2);
  expect((await sample(rows.toReversed(), { perGroup: 10 })).key).toEqual(key);
  const drawn = ({ packets }: typeof key) => packets.map(({ id }) => id).sort();
  expect(drawn((await sample(rows, { perGroup: 10, seed: 2 })).key)).not.toEqual(drawn(key));
});

describe('packets', () => {
  function audit(outcome: string, path = 'attempts/1/logs/run.log') {
    const files = [
      ['log', path, 'exit 1'],
      ['verdict', 'verdict.json', outcome],
      ['summary', 'summary.md', outcome],
      ...(outcome === 'confirmed' ? [['witness', 'witness.json', '{}']] : []),
    ];
    const map = { files: files.map(([purpose, path, text]) => ({ purpose, path, sha256: sha256(text) })) };
    const evidence = `evidence/${outcome}`;
    const line = { dataset: 'a', instance: '1', function: 'f<b>', outcome, rationale: outcome, evidence };
    const dir = scratch({ 'outcomes.jsonl': jsonl([line]) });
    writeFiles(join(dir, evidence), {
      ...Object.fromEntries(files.map(([, ...file]) => file)),
      'EVIDENCE_MAP.json': JSON.stringify(map),
    });
    return dir;
  }

  async function blindFiles(dir: string) {
    const { blind } = await sampleForReview({ outcomes: [dir], out: join(scratch(), 'review') });
    const paths = readdirSync(blind, { recursive: true, encoding: 'utf8' }).filter((path) =>
      statSync(join(blind, path)).isFile(),
    );
    return Object.fromEntries(paths.map((path) => [path, readFileSync(join(blind, path), 'utf8')]));
  }

  it('are byte for byte the same whatever was decided', async () => {
    const files = await blindFiles(audit('confirmed'));
    expect(await blindFiles(audit('label_correction'))).toEqual(files);
    expect(files['packets/P001/evidence/attempts/1/logs/run.log']).toBe('exit 1');
    expect(files['packets/P001/README.md']).toMatch(/f\\<b\\>.*## Checklist/s);
  });

  it('take no file that is altered, linked or outside the package', async () => {
    const log = 'evidence/confirmed/attempts/1/logs/run.log';
    const altered = writeFiles(audit('confirmed'), { [log]: 'exit 0' });
    const linked = audit('confirmed');
    rmSync(join(linked, log));
    symlinkSync(file('other.txt', 'exit 1'), join(linked, log));
    for (const dir of [altered, linked, audit('confirmed', '../other.txt')]) {
      await expect(blindFiles(dir)).rejects.toThrow(/is not the file that EVIDENCE_MAP\.json lists/);
    }
  });

  it('never replace a review under way', async () => {
    const { out, outcomes } = await sample(instances('a', 'confirmed', 0, 1));
    await expect(sampleForReview({ outcomes, out })).rejects.toThrow(/is not empty/);
  });
});

it("reads the sheets back as a spreadsheet saves them, and gives BigVul's row of Table 3(b)", async () => {
  const { out, key, outcomes } = await sample([
    ...instances('bigvul', 'confirmed', 0, 100),
    ...instances('bigvul', 'label_correction', 100, 100),
  ]);
  const entry = (packet: string) =>
    key.packets.find((other) => other.packet === packet) as (typeof key.packets)[number];
  const blank = readCsv(join(out, 'blind/reviewer-1.csv'));
  const fill = (name: string, assess: (id: number, outcome: string) => string) => {
    const path = join(out, 'blind', name);
    const rows = blank.map((row) => ({
      ...row,
      assessment: assess(Number(entry(row.packet).id), entry(row.packet).outcome),
      notes: 'one;\ntwo',
    }));
    writeFileSync(path, asSpreadsheet(csv(rows.reverse())));
  };
  const agreed = (id: number, outcome: string) =>
    id < 3 ? 'Label correction ' : id < 8 || id === 100 ? 'Insufficient' : outcome;
  fill('reviewer-1.csv', agreed);
  fill('reviewer-2.csv', (id, outcome) => (id === 0 ? 'confirmed' : agreed(id, outcome)));

  const early = await cli(['dataset', 'review', 'score', out, '--json']);
  expect(early.code).toBe(2);
  expect(early.json()).toMatchObject({
    complete: false,
    groups: [],
    pending: [{ first: 'label_correction', second: 'confirmed' }],
  });
  expect(existsSync(join(out, 'verdicts.csv'))).toBe(false);

  fill('consensus.csv', (id) => (id === 0 ? 'label_correction' : ''));
  expect(await scoreReview(out)).toMatchObject({
    complete: true,
    reviewers: { n: 200, agreement: 0.995 },
    groups: [
      {
        outcome: 'confirmed',
        n: 100,
        supported: { rate: 0.92, interval: [expect.closeTo(0.85), expect.closeTo(0.959)] },
        contradicted: { count: 3 },
        insufficient: { count: 5 },
      },
      {
        outcome: 'label_correction',
        n: 100,
        supported: { rate: 0.99 },
        contradicted: { count: 0 },
        insufficient: { count: 1 },
      },
    ],
  });
  expect((await cli(['dataset', 'review', 'score', out])).stdout).toContain('92 (92.0% [85.0%, 95.9%])');
  const files = [file('b.csv', csv(key.packets.map(({ id }) => bigVul(Number(id), 1))))];
  expect(
    (await datasetStats({ files, outcomes, reviews: [out] })).outcomes?.map(({ count }) => count),
  ).toEqual([92, 99, 9, 0, 200]);

  fill('consensus.csv', () => 'perhaps');
  await expect(scoreReview(out)).rejects.toThrow(/consensus\.csv, line 2: the assessment "perhaps"/);
});
