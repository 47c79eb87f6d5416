// What the default scan reports before and after real fixes.
//   node bench/scan.mjs CASES --mirror TEMPLATE --out DIR [--half first|second] [--product DIR]
// CASES is a case file whose lines have `files` and `tree_files`. --product is another built checkout to
// measure. Each case's findings are kept in --out, and a case that is there is not scanned again.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { caseFromLine, openSnapshots } from '../dist/cases/index.js';
import { alignColumns } from '../dist/tables/index.js';

const CASES = 40;
const MOST_FILES = 1500;
const MOST_OF_A_REPOSITORY = 2;
const LISTED = 10;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    mirror: { type: 'string' },
    out: { type: 'string' },
    half: { type: 'string' },
    product: { type: 'string', default: join(import.meta.dirname, '..') },
  },
});
if (positionals.length !== 1 || !values.mirror || !values.out) {
  console.error('usage: node bench/scan.mjs CASES --mirror TEMPLATE --out DIR [--half first|second]');
  process.exit(2);
}
const { scan } = await import(pathToFileURL(resolve(values.product, 'dist/scan/index.js')).href);
const snapshots = openSnapshots({ mirrors: [values.mirror], offline: true });

/** The first cases in the order of their ids' SHA-256. */
function sample(file) {
  const digest = ({ id }) => createHash('sha256').update(id).digest('hex');
  const taken = new Map();
  const hasRoom = ({ repo }) => taken.set(repo, (taken.get(repo) ?? 0) + 1).get(repo) <= MOST_OF_A_REPOSITORY;
  return readFileSync(file, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
    .filter((line) => line.tree_files <= MOST_FILES)
    .sort((a, b) => (digest(a) < digest(b) ? -1 : 1))
    .filter(hasRoom)
    .slice(0, CASES);
}

async function scanBothSides(line) {
  const { vulnerable, fixed } = caseFromLine(line, line.id, '.');
  const before = await scan((await snapshots.get(vulnerable)).dir);
  const after = await scan((await snapshots.get(fixed)).dir, { baseline: { findings: before.findings } });
  return { findings: before.findings, brought: after.findings };
}

async function measure(line) {
  const file = join(values.out, `${line.id}.json`);
  if (!existsSync(file)) writeFileSync(file, JSON.stringify(await scanBothSides(line)));
  const { findings, brought } = JSON.parse(readFileSync(file, 'utf8'));
  const hit = findings.slice(0, LISTED).some(({ path }) => line.files.includes(path));
  const anywhere = findings.some(({ path }) => line.files.includes(path));
  return { id: line.id, findings: findings.length, hit, anywhere, brought: brought.length };
}

const cases = sample(positionals[0]);
const chosen = { first: cases.slice(0, CASES / 2), second: cases.slice(CASES / 2) }[values.half] ?? cases;
mkdirSync(values.out, { recursive: true });
const rows = [];
for (const line of chosen) {
  await measure(line).then(
    (row) => rows.push(row),
    (error) => console.error(`${line.id} was not measured: ${error.message}`),
  );
}

const sum = (field) => rows.reduce((total, row) => total + Number(row[field]), 0);
function median(field) {
  const sorted = rows.map((row) => row[field]).sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
console.log(
  alignColumns([
    ['case', 'findings', `a labelled file in the first ${LISTED}`, 'new after the fix'],
    ...rows.map(({ id, findings, hit, brought }) => [id, findings, hit ? 'yes' : 'no', brought].map(String)),
    [`sum of ${rows.length}`, sum('findings'), sum('hit'), sum('brought')].map(String),
    ['median', median('findings'), '', median('brought')].map(String),
  ]),
);
console.log(`${sum('anywhere')} cases have a labelled file anywhere in the list.`);
console.log(`${rows.filter(({ brought }) => brought > 0).length} fixes brought a new finding.`);
