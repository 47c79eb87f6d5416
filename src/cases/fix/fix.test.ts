import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { commit, git, gitRepository, scratch } from '../../testing/index.js';
import { followMoves, openFix, openFixOnDisk, openSnapshots, parseFiles, readChanges } from '../index.js';
import { zipFile } from '../testing/index.js';

const parser = (check) => `def parse(text):\n    words = text.split()\n    ${check}\n    return words\n`;
const escaper = (body) => `def escape(text):\n    return ${body}\n`;
const before = {
  'old/parser.py': parser('pass'),
  'page.py': `def render():\n    return 1\n${escaper('text')}`,
  'html.py': 'TAGS = []\n',
  'notes.txt': 'moved as it is',
  'same.py': 'LIMIT = 1\n',
};
const after = {
  'new/parser.py': parser('assert words'),
  'page.py': 'def render():\n    return 1\n',
  'html.py': `TAGS = []\n${escaper('text.replace("<", "")')}`,
  'docs/notes.txt': 'moved as it is',
  'same.py': 'LIMIT = 1\n',
};

const { dir, commits } = gitRepository(before, { ...after, 'old/parser.py': null, 'notes.txt': null });
const pair = (vulnerable, fixed) => ({ vulnerable, fixed });
const fromCommits = (more = {}) =>
  pair(...commits.map((revision) => ({ type: 'git', repo: dir, revision, ...more })));
const fromZips = async () =>
  pair({ type: 'zip', path: await zipFile(before) }, { type: 'zip', path: await zipFile(after) });
const hasTreeOnDisk = () => existsSync(join(process.env.VULNTRIAL_CACHE, 'snapshots'));

beforeEach(() => {
  process.env.VULNTRIAL_CACHE = scratch();
});

describe.each([
  ['commits', fromCommits],
  ['exported commits', () => fromCommits({ exported: true })],
  ['zips', fromZips],
])('a fix between %s', (_name, revisions) => {
  test('is listed, read and searched with no tree on disk, and is the same once it has one', async () => {
    const sources = await revisions();
    const fix = await openFix(sources);
    expect(fix.changes.map(({ path, type, renamed }) => [path, type, renamed])).toEqual([
      ['docs/notes.txt', 'added', true],
      ['html.py', 'modified', false],
      ['new/parser.py', 'added', false],
      ['notes.txt', 'deleted', true],
      ['old/parser.py', 'deleted', false],
      ['page.py', 'modified', false],
    ]);
    const { files } = await fix.after.list();
    expect(files.map(({ path }) => path)).toEqual(Object.keys(after).sort());
    expect(String(await fix.before.read('page.py'))).toBe(before['page.py']);
    expect([await fix.after.read('notes.txt'), await fix.after.read('new')]).toEqual([undefined, undefined]);
    expect(await fix.after.search(['^def (escape|parse)'])).toEqual(['html.py', 'new/parser.py']);
    expect(await fix.after.search(['nowhere'])).toEqual([]);
    expect(hasTreeOnDisk()).toBe(false);

    const snapshot = await fix.after.onDisk();
    expect(hasTreeOnDisk()).toBe(true);
    expect(snapshot.files).toEqual(files);
    expect(readFileSync(join(snapshot.dir, 'html.py'), 'utf8')).toBe(after['html.py']);
    expect((await openFixOnDisk(sources, openSnapshots())).changes).toEqual(fix.changes);
  });

  test('follows a file that was renamed and edited, and a function that moved', async () => {
    const { changes } = await readChanges(await openFix(await revisions()));
    expect(changes.flatMap(({ path, renamedFrom }) => (renamedFrom ? [[renamedFrom, path]] : []))).toEqual([
      ['old/parser.py', 'new/parser.py'],
    ]);
    const [html, page] = await parseFiles(changes.filter(({ type }) => type === 'modified'));
    followMoves([html, page]);
    expect([...page.moved.values()].map(({ to, code }) => [to.path, code.name])).toEqual([
      ['html.py', 'escape'],
    ]);
  });
});

test('a zip is still read after its blobs were pruned', async () => {
  const fix = await openFix(await fromZips());
  rmSync(join(process.env.VULNTRIAL_CACHE, 'blobs'), { recursive: true });
  expect(String(await fix.after.read('html.py'))).toBe(after['html.py']);
});

test('a declared hash is checked', async () => {
  await expect(openFix(fromCommits({ digest: '0'.repeat(64) }))).rejects.toThrow('hash mismatch');
});

test('links are left unread, and a changed file that the clone lacks is named', async () => {
  const { dir: repo } = gitRepository({ 'a.c': '1', 'lost.c': 'old' });
  symlinkSync('a.c', join(repo, 'link'));
  const revision = commit(repo, { 'a.c': Buffer.from([0xe9]), 'lost.c': 'new' });
  const id = git(repo, 'rev-parse', 'HEAD:lost.c');
  rmSync(join(repo, '.git/objects', id.slice(0, 2), id.slice(2)));
  const fix = await openFix(
    pair({ type: 'git', repo, revision: `${revision}^` }, { type: 'git', repo, revision }),
  );
  const { changes, missing } = await readChanges(fix);
  expect(changes).toMatchObject([{ path: 'a.c', before: '1', after: 'é' }]);
  expect(missing).toEqual(['lost.c']);
});
