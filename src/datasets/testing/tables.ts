import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { scratch } from '../../testing/index.js';
import { type CorpusOptions, openCorpus } from '../corpus/corpus.js';
import { indexRows } from '../corpus/index-rows.js';
import { withDatabase } from '../tables/database.js';

type Records = Record<string, unknown>[];

export const csv = (rows: Records) => stringify(rows, { header: true });
export const jsonl = (rows: Records) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

/** As Excel saves a table in much of Europe. */
export function asSpreadsheet(text: string) {
  const [header = [], ...rows] = parse(text) as string[][];
  const blank = header.map(() => '');
  const saved = [header.map((name) => name.toUpperCase()), ...rows, blank, blank];
  return `${stringify(saved, { bom: true, delimiter: ';', record_delimiter: 'windows', quoted_match: /\n/ })}\r\n`;
}

/** Writes a file into a new folder, and returns its path. */
export function file(name: string, content: string | Uint8Array) {
  return join(scratch({ [name]: content }), name);
}

export const readCsv = (path: string) =>
  parse(readFileSync(path), { columns: true }) as Record<string, string>[];

export const readJsonl = (path: string) =>
  readFileSync(path, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const fn = (name: string | number) => `int f_${name}(void)\n{\n\treturn g("a,b;c");\n}\n`;

/** A row with the columns of BigVul that matter. */
export function bigVul(id: number, vul: number, more: Record<string, unknown> = {}) {
  const commit = `c0ffee${id}`;
  return {
    '': id,
    'CVE ID': 'CVE-2019-1000',
    'CWE ID': 'CWE-119',
    codeLink: `https://github.com/acme/tool/commit/${commit}`,
    commit_id: commit,
    file_name: 'src/a.c',
    func_after: fn(`${id}_fixed`),
    func_before: fn(id),
    lang: 'C',
    project: 'tool',
    project_before: '',
    vul,
    ...more,
  };
}

export function primeVul(idx: number, target: number, more: Record<string, unknown> = {}) {
  return { idx, project: 'tool', commit_id: `c0ffee${idx}`, target, func: fn(idx), func_hash: idx, ...more };
}

export function diverseVul(func: string, target: number, more: Record<string, unknown> = {}) {
  return {
    func,
    target,
    cwe: [],
    project: 'tool',
    commit_id: 'c0ffee',
    hash: 1,
    size: 4,
    message: 'Fix',
    ...more,
  };
}

export function load(files: CorpusOptions['files'], columns?: CorpusOptions['columns']) {
  return withDatabase({}, async (database) => indexRows(await openCorpus(database, { files, columns })));
}

export function query(sql: string) {
  return withDatabase({}, async ({ connection }) =>
    (await connection.runAndReadAll(sql)).getRowObjectsJson(),
  );
}

export async function parquet(name: string, rows: Records) {
  const path = join(scratch(), name);
  await query(`COPY (FROM read_json('${file('rows.jsonl', jsonl(rows))}')) TO '${path}' (FORMAT parquet)`);
  return path;
}
