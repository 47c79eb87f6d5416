import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sha256 } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { asSpreadsheet, csv, file, fn, jsonl, load, parquet, query, readCsv } from '../testing/tables.js';
import { withDatabase } from './database.js';
import { openTable } from './open-table.js';
import { replaceMember } from './replace-member.js';
import { scanTable } from './scan-table.js';
import { readSheet, writeSheet } from './sheet.js';

const ROWS = [
  { id: 'a', func: fn(1), target: 1 },
  { id: 'b', func: '\uFEFF\t"é" \r\n=1;', target: 0 },
];
const EXPECTED = ROWS.map(({ id, func, target }) => ({ id, label: target, sha256: sha256(func) }));
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');

describe('a table reads the same as', () => {
  it.each<[string, string | Uint8Array]>([
    ['CSV', csv(ROWS)],
    ['a spreadsheet saves it', asSpreadsheet(csv(ROWS))],
    ['CSV under a title', `My data\n\n${csv(ROWS)}`],
    ['CSV with a sep= line', `sep=;\r\n${asSpreadsheet(csv(ROWS)).slice(1)}`],
    ['CSV with blank lines', `${csv(ROWS)}\n  \n,,,,\n`],
    ['CSV with empty last columns', csv(ROWS.map((row) => ({ ...row, '': '', ' ': '' })))],
    ['UTF-16 CSV', utf16(csv(ROWS))],
    ['gzipped CSV', gzipSync(csv(ROWS))],
    ['JSON Lines', jsonl(ROWS)],
    ['JSON Lines from Windows', `\uFEFF${jsonl(ROWS).replaceAll('\n', '\r\n')}\r\n`],
    ['UTF-16 JSON Lines', utf16(jsonl(ROWS))],
    ['gzip in concatenated parts', Buffer.concat(ROWS.map((row) => gzipSync(jsonl([row]))))],
    ['a JSON array', JSON.stringify(ROWS, null, 2)],
    ['labels that are words', csv(ROWS.map((row) => ({ ...row, target: row.target ? 'TRUE' : '0.0' })))],
  ])('%s', async (_form, content) => {
    expect((await load([file('table.data', content)])).rows).toMatchObject(EXPECTED);
  });

  it('Parquet', async () => {
    expect((await load([await parquet('table.bin', ROWS)])).rows).toMatchObject(EXPECTED);
  });
});

it.each(['a*.csv', 'a[1].csv', 'a?.csv', "a'); DROP TABLE x; --.csv", 'target=0/a.csv'])(
  'takes %s for that one file',
  async (name) => {
    const dir = scratch({ [name]: csv(ROWS), 'a1.csv': csv([{ id: 'other', func: 'x', target: 1 }]) });
    expect((await load([join(dir, name)])).rows).toMatchObject(EXPECTED);
  },
);

it('takes quotes in a column name for text', async () => {
  const name = `it's "code"`;
  const rows = ROWS.map(({ func, ...rest }) => ({ ...rest, [name]: func }));
  for (const path of [
    file('t.csv', csv(rows)),
    file('t.jsonl', jsonl(rows)),
    await parquet('t.parquet', rows),
  ]) {
    expect((await load([path], { body: name })).rows).toMatchObject(EXPECTED);
  }
});

it('never lets DuckDB fetch an extension', async () => {
  const settings = await query(
    "SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions'",
  );
  expect(settings).toEqual([{ value: 'false' }, { value: 'false' }]);
});

describe('bad input is named', () => {
  const good = 'id,func,target,note\n1,"two\nlines",1,\n\n';
  it.each<[string, string | Uint8Array, RegExp]>([
    ['too many cells', `${good}2,x,0,,extra\n3,y,0,\n`, /t\.data, line 5: the row has more cells/],
    ['too few cells', `${good}2,x\n3,y,0,\n`, /line 5: the row has fewer cells/],
    ['an open quote', `${good}2,"x,0,\n3,y,0,\n`, /line 5: a quote is not closed/],
    [
      'each bad label',
      `${good}2,x,2,\n,,,\n3,"y\n",,\n`,
      /line 5: the label "2" is neither 0 nor 1\n.*line 7: the label is missing/,
    ],
    ['a row with only a note', `${good},,,note\n`, /line 5: the row has nothing under/],
    ['a rounded id', `${good}2.81E+38,x,0,\n`, /line 5: a spreadsheet has rounded the id/],
    ['another encoding', Buffer.from(`${good}2,caf\xe9,0,\n`, 'latin1'), /line 5: the text is not UTF-8/],
    ['broken JSON', `${jsonl(ROWS)}\n{"id":\n[1]\n`, /line 4: not a valid JSON object.*\n.*line 5/],
    ['no body', `${jsonl(ROWS)}{"id":3,"target":1}\n`, /line 3: "func" is missing/],
    ['a bad item', JSON.stringify([...ROWS, { id: 3, func: 'x', target: 7 }]), /item 3: the label "7"/],
    ['two label columns', 'func,target,Target\nx,1,0\n', /"target" and "Target" are ambiguous/],
    ['no label column', 'func;bad\nx;1\n', /columns are: func, bad\. Name one with --column label=NAME/],
    ['an empty file', '\n', /the file is empty/],
    ['a workbook', 'PK\x03\x04', /save the sheet as CSV/],
    ['a Git LFS pointer', 'version https://git-lfs.github.com/spec/v1\n', /git lfs pull/],
  ])('%s', async (_kind, content, message) => {
    await expect(load([file('t.data', content)])).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(message),
    });
  });

  const many = Array.from({ length: 60_000 }, (_, id) => ({
    id,
    func: sha256(String(id)).repeat(4),
    target: 0,
  }));

  it('a bad line far down a file, also in a streamed read', async () => {
    const path = file('t.jsonl', `${jsonl(many)}{oops}\n`);
    await expect(load([path])).rejects.toThrow(/line 60001/);
    const streamed = withDatabase({}, async (database) =>
      scanTable(database, await openTable(database, path, () => true), { body: 'func' }, () => {}),
    );
    await expect(streamed).rejects.toThrow(/line 60001/);
  });

  it.each([
    ['JSON Lines', jsonl],
    ['CSV', csv],
  ])('gzipped %s that was cut off', async (_kind, format) => {
    const parts = [format(many.slice(0, 5000)), format(many.slice(5000, 10_000)).replace(/^id.*\n/, '')].map(
      (text) => gzipSync(text),
    );
    const cut = Buffer.concat([parts[0], parts[1].subarray(0, 20)]);
    await expect(load([file('t.gz', cut)])).rejects.toMatchObject({ name: 'InputError' });
  });

  it('a missing file or a folder', async () => {
    await expect(load([join(scratch(), 'none.csv')])).rejects.toThrow(/none\.csv: no such file/);
    await expect(load([scratch()])).rejects.toThrow(/a folder/);
  });
});

it('writes sheets without live formulas, and reads the same text back', async () => {
  const texts = ['=1+1', '+1', '-x', '@SUM(A1)', "'=quoted", "'plain", 'a;=1', 'plain'];
  const path = join(scratch(), 'sheet.csv');
  await writeSheet(path, [['text', 'n'], ...texts.map((text) => [text, -1])]);
  expect(readCsv(path).filter(({ text }) => /^[=+\-@]/.test(text))).toEqual([]);
  const read = await withDatabase({}, (database) =>
    readSheet(database, path, { required: { text: ['text'] } }, ({ text }) => text),
  );
  expect(read).toEqual(texts);
});

it('replaces one member of any JSON object and no other byte', () => {
  const others = fc.dictionary(
    fc.oneof(fc.string(), fc.constant('x"target')),
    fc.oneof(fc.jsonValue(), fc.constant({ target: 1 }), fc.constant('target')),
  );
  fc.assert(
    fc.property(others, others, fc.nat(2), (before, after, indent) => {
      const object = (target: number) => JSON.stringify({ ...before, target, ...after }, null, indent);
      expect(replaceMember(object(1), 'target', () => '0')).toBe(object(0));
    }),
  );
});

it('refuses a JSON array that is cut short, wherever the cut falls', async () => {
  const whole = JSON.stringify(ROWS.map((row) => ({ ...row, cwe: [] })));
  const cuts = [...whole.matchAll(/[,\]}]/g)].map(({ index }) => index + 1).slice(0, -1);
  for (const cut of cuts)
    await expect(load([file('cut.json', `${whole.slice(0, cut)}\n`)]), String(cut)).rejects.toThrow(
      'cut.json',
    );
});
