import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { cacheDir } from '../../host/index.js';
import { commit, git, gitRepository, scratch } from '../../testing/index.js';
import { objectReader } from '../git/object-reader.js';
import { openSnapshots } from '../index.js';

const LARGE = Buffer.from(Array.from({ length: 300_000 }, (_, at) => (at * at) % 251));
const FILES = { 'a.js': 'one\n', 'run.sh': 'true', empty: '', 'sub/large': LARGE, '😀': '1', 'Ａ\tb\n': '2' };

function oddCommit() {
  const { dir } = gitRepository(FILES);
  chmodSync(join(dir, 'run.sh'), 0o755);
  symlinkSync('a.js', join(dir, 'inside'));
  symlinkSync('../..', join(dir, 'sub/outside'));
  return { type: 'git', repo: dir, revision: commit(dir) } as const;
}

const facts = ({ digest, files, missing, escapingLinks }) => ({ digest, files, missing, escapingLinks });

beforeEach(() => {
  process.env.VULNTRIAL_CACHE = scratch();
});

test('a listed commit is the snapshot that would be written, and writes no file of it', async () => {
  const source = oddCommit();
  const listed = await openSnapshots().list(source);
  const contents = await Promise.all(Object.keys(FILES).map(listed.read));
  expect(contents).toEqual(Object.values(FILES).map((content) => Buffer.from(content)));
  expect(readdirSync(cacheDir()).sort()).toEqual(['claims', 'sources']);
  expect(listed.escapingLinks).toEqual(['sub/outside']);
  expect(listed.files.slice(-2).map(({ path }) => path)).toEqual(['Ａ\tb\n', '😀']);

  process.env.VULNTRIAL_CACHE = scratch();
  expect(facts(listed)).toEqual(facts(await openSnapshots().get(source)));
});

test('the tree for an agent is written once, straight from git, and then stands in for the clone', async () => {
  const source = oddCommit();
  const store = openSnapshots();
  const dir = await store.plainCopy(await store.list(source));
  const status = (path: string) => lstatSync(join(dir, path));
  expect(readFileSync(join(dir, 'sub/large'))).toEqual(LARGE);
  expect(readFileSync(join(dir, 'inside'), 'utf8')).toBe('one\n');
  expect(['run.sh', 'a.js'].map((path) => status(path).mode & 0o100)).toEqual([0o100, 0]);
  expect(['a.js', 'sub', 'inside'].map((path) => status(path).mtime.getUTCFullYear())).toEqual([
    2000, 2000, 2000,
  ]);
  expect([cacheDir('blobs'), join(dir, '../tree')].filter(existsSync)).toEqual([]);

  const { ino } = status('a.js');
  rmSync(source.repo, { recursive: true });
  const again = await openSnapshots().list(source);
  expect(await store.plainCopy(again)).toBe(dir);
  expect(status('a.js').ino).toBe(ino);
  expect(String(await again.read('a.js'))).toBe('one\n');
});

test('a declared digest is checked', async () => {
  const listing = openSnapshots().list({ ...oddCommit(), digest: '0'.repeat(64) });
  await expect(listing).rejects.toThrow('hash mismatch');
});

test('a file that a partial clone lacks is missing until a full clone is at hand', async () => {
  const source = oddCommit();
  git(source.repo, 'config', 'uploadpack.allowFilter', 'true');
  const partial = scratch();
  git(partial, 'clone', '-q', '--bare', '--filter=blob:limit=1k', `file://${source.repo}`, '.');
  expect((await openSnapshots().list({ ...source, repo: partial })).missing).toEqual(['sub/large']);
  expect((await openSnapshots().list(source)).missing).toEqual([]);
});

test('an absent object fails its own read alone, and a broken repository names its cause', async () => {
  const { repo } = oddCommit();
  const read = objectReader();
  const ids = ['0'.repeat(40), git(repo, 'rev-parse', 'HEAD:a.js')];
  const [absent, present] = ids.map((id) => read(join(repo, '.git'), id));
  await expect(absent).rejects.toThrow('lacks the object');
  expect(String(await present)).toBe('one\n');
  await expect(read(scratch(), ids[1])).rejects.toThrow('not a git repository');
});
