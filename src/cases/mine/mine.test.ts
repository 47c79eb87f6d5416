import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, git, scratch } from '../../testing/index.js';
import { loadCases, mineHistory, readReviewSheet } from '../index.js';
import { datedCommit } from '../testing/index.js';

function history() {
  const dir = scratch();
  git(dir, 'init', '--quiet', '--initial-branch=main');
  const add = (message, files, day = '2025-03-01') => datedCommit(dir, day, message, files);
  add('Start, with a vulnerability', { 'a.py': 'a()\n', 'b c.py': 'b()\n', 'v.py': 'version = "1.0.0"\n' });
  const named = add('Handle names (cve-2024-1234)', { 'a.py': 'a(name)\n' }, '2024-05-01');
  const worded = add('=Stop a path traversal', { 'b c.py': 'b(basename(name))\n' });
  const shaped = add('Prevent long names', { 'a.py': 'if len(name) > MAX_LEN:\n  raise Error\na(name)\n' });
  add('Document CVE-2024-1234', { 'README.md': 'Fixed\n' });
  add('Version for CVE-2024-1234', { 'v.py': 'version = "1.0.1"\n' });
  add('Add a source of colours', { 'colours.py': 'if dark:\n  return black\n' });
  git(dir, 'checkout', '--quiet', '-b', 'fork');
  const inner = add('Fix XSS', { 'page.py': 'show(quoted(name))\n' });
  git(dir, 'checkout', '--quiet', 'main');
  git(dir, 'merge', '--quiet', '--no-ff', '--no-commit', 'fork');
  const merge = add('Merge commit from fork');
  return { dir, named, worded, shaped, inner, merge };
}

const { dir, named, worded, shaped, inner, merge } = history();
const proposed = async (options) => (await mineHistory(dir, options)).proposals.map(({ sha }) => sha).sort();

test('ids, wording and shape each find a fix, and notes and releases are not proposed', async () => {
  expect(await proposed()).toEqual([named, worded, shaped, merge].sort());
  expect(await proposed({ hideIds: true })).toEqual([worded, shaped, inner].sort());
  expect(await proposed({ since: '2025-01-01', minScore: 6 })).toEqual([merge]);
});

test('a commit whose file the clone lacks is judged by its message', async () => {
  const broken = history();
  const blob = git(broken.dir, 'rev-parse', `${broken.worded}:b c.py`);
  rmSync(join(broken.dir, '.git/objects', blob.slice(0, 2), blob.slice(2)));
  const { unread, proposals } = await mineHistory(broken.dir);
  expect([unread, proposals.length]).toEqual([1, 4]);
});

test('a reviewed sheet gives the cases that were kept', async () => {
  const cwd = scratch();
  const mine = (...flags) => cli(['cases', 'mine', dir, ...flags], { cwd });
  expect((await mine('--out', 'all.jsonl')).stdout).toContain('the message names CVE-2024-1234');
  expect(await loadCases(join(cwd, 'all.jsonl'))).toContainEqual(
    expect.objectContaining({ aliases: ['CVE-2024-1234'], fixDate: '2024-05-01' }),
  );
  const sheet = join(cwd, 'all.review.csv');
  const text = readFileSync(sheet, 'utf8');
  expect(text).toContain("'=Stop a path traversal");
  writeFileSync(sheet, text.replace(',CWE-22,', 'Yes,CWE-23,'));
  expect((await mine('--out', 'other.jsonl', '--sheet', sheet)).stderr).toContain('exists');
  const { stdout } = await mine('--reviewed', sheet, '--out', 'kept/cases.jsonl');
  expect(stdout).toBe('1 case kept, 0 rejected, 3 undecided.\n');
  expect(await loadCases(join(cwd, 'kept/cases.jsonl'))).toMatchObject([
    { cwe: ['CWE-23'], fixed: { repo: dir, revision: worded }, fixDate: '2025-03-01' },
  ]);
});

test('a sheet is read as a spreadsheet saves it, and a doubtful mark is refused', async () => {
  const read = (text) => readReviewSheet(join(scratch({ 'a.csv': text }), 'a.csv'));
  expect(await read('\uFEFFFixes;;\r\nKeep;CWE;Commit\r\nTRUE;79, CWE 22;git:abc1234\r\n;;\r\n')).toEqual([
    { sha: 'abc1234', keep: true, cwe: ['CWE-79', 'CWE-22'], advisories: [] },
  ]);
  await expect(read('keep,commit\nmaybe,abc1234\n')).rejects.toThrow('row 2: keep is "maybe"');
});
