import { createHash } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { beforeEach, describe, expect, test } from 'vitest';
import { commit, git, gitRepository, scratch } from '../../testing/index.js';
import { changedFiles, openSnapshots } from '../index.js';
import { zipBytes, zipFile } from '../testing/index.js';
import { followLink } from './follow-link.js';

const md5 = (...parts) => createHash('md5').update(parts.join('')).digest('hex');
const paths = (snapshot) => snapshot.files.map(({ path }) => path);
const fromGit = (repo, revision, more = {}) => ({ type: 'git', repo, revision, ...more });
const fromZip = async (entries, more = {}) =>
  openSnapshots().get({ type: 'zip', path: await zipFile(entries), ...more });

beforeEach(() => {
  process.env.VULNTRIAL_CACHE = scratch();
});

describe('from git', () => {
  test('a snapshot is the tree byte for byte, with no history', async () => {
    const binary = Buffer.from([0, 10, 255, 10]);
    const { dir } = gitRepository({
      'a b/é\n.js': 'x\r\n',
      'data.bin': binary,
      empty: '',
      'run.sh': 'x\r\n',
    });
    chmodSync(join(dir, 'run.sh'), 0o755);
    symlinkSync('run.sh', join(dir, 'link'));
    const snapshot = await openSnapshots().get(fromGit(dir, commit(dir)));
    expect(readdirSync(snapshot.dir).sort()).toEqual(['a b', 'data.bin', 'empty', 'link', 'run.sh']);
    expect(readFileSync(join(snapshot.dir, 'data.bin'))).toEqual(binary);
    expect(readFileSync(join(snapshot.dir, 'link'), 'utf8')).toBe('x\r\n');
    const executable = (path) => (statSync(join(snapshot.dir, path)).mode & 0o100) !== 0;
    expect([executable('run.sh'), executable('a b/é\n.js')]).toEqual([true, false]);
  });

  test('equal content is one snapshot, whatever its source', async () => {
    const { dir, commits } = gitRepository({ 'a.js': 'a', 'lib/b.js': 'b' });
    const zipped = await fromZip({
      'top/a.js': 'a',
      'top/lib/b.js': 'b',
      'top/.git/HEAD': 'x',
      '__MACOSX/._top': 'x',
    });
    expect(await openSnapshots().get(fromGit(dir, commits[0]))).toEqual(zipped);
  });

  test('a cached commit needs no repository, but a branch is looked up again', async () => {
    const { dir, commits } = gitRepository({ a: '1' });
    const store = openSnapshots();
    const first = await store.get(fromGit(dir, 'main'));
    commit(dir, { a: '2' });
    expect((await store.get(fromGit(dir, 'main'))).digest).not.toBe(first.digest);
    rmSync(dir, { recursive: true });
    expect(await store.get(fromGit(dir, commits[0]))).toEqual(first);
  });

  test('a clone that lacks a blob works, and records the path', async () => {
    const { dir, commits } = gitRepository({ 'a.js': '1', 'big[1].bin': 'large' }, { 'a.js': '2' });
    const id = git(dir, 'rev-parse', 'HEAD:big[1].bin');
    const object = join(dir, '.git/objects', id.slice(0, 2), id.slice(2));
    const bytes = readFileSync(object);
    rmSync(object);
    const store = openSnapshots();
    for (const more of [{}, { exported: true, contentMd5: md5('uncheckable') }]) {
      const [before, after] = await Promise.all(
        commits.map((revision) => store.get(fromGit(dir, revision, more))),
      );
      expect([paths(before), before.missing]).toEqual([['a.js'], ['big[1].bin']]);
      expect(changedFiles(before, after).map(({ path }) => path)).toEqual(['a.js']);
    }
    writeFileSync(object, bytes);
    expect((await store.get(fromGit(dir, commits[0]))).missing).toEqual([]);
  });

  test('a plain copy does not show which files the fix changed', async () => {
    const { dir, commits } = gitRepository({ same: 's', fixed: '1' }, { fixed: '2' });
    const store = openSnapshots();
    await store.get(fromGit(dir, commits[0]));
    const copy = await store.plainCopy(await store.get(fromGit(dir, commits[1])));
    const [same, fixed] = ['same', 'fixed'].map((name) => statSync(join(copy, name)));
    expect([fixed.nlink, fixed.mtimeMs]).toEqual([1, same.mtimeMs]);
    expect(same.nlink).toBe(1);
  });
});

describe("VLoc's content hash", () => {
  test('takes paths in code-point order, and a link as its file', async () => {
    const entries = {
      'r/a/b': '1',
      'r/a.b': '2',
      'r/\u{1f600}': '3',
      'r/\uff21': '4',
      'r/to-file': { link: 'a/../a.b' },
      'r/to-link': { link: 'to-file' },
      'r/to-folder': { link: 'a' },
      'r/to-nothing': { link: 'gone' },
      'r/to-self': { link: 'to-self' },
    };
    const contentMd5 = md5('a.b2', 'a/b1', 'to-file2', 'to-link2', '\uff214', '\u{1f600}3');
    expect((await fromZip(entries, { contentMd5 })).files).toHaveLength(9);
  });

  test.each([
    ['12345678', '12345678'],
    ['123456789', '1234567'],
    ['a'.repeat(40), 'a'.repeat(40)],
    ['b'.repeat(11), 'b'.repeat(11)],
  ])('reads the version %s as %s', async (written, hashed) => {
    const text = (id) => `v = "v0.0.0-master+${id}"`;
    const contentMd5 = md5('other.go', text(written), 'pkg/version/base.go', text(hashed));
    const entries = { 'r/pkg/version/base.go': text(written), 'r/other.go': text(written) };
    await expect(fromZip(entries, { contentMd5 })).resolves.toBeDefined();
  });

  test('is taken over an export, and a mismatch fails each time', async () => {
    const attributes = 'hidden export-ignore\n';
    const { dir, commits } = gitRepository({ '.gitattributes': attributes, a: '1', hidden: '2' });
    const get = (contentMd5) => openSnapshots().get(fromGit(dir, commits[0], { exported: true, contentMd5 }));
    const right = md5('.gitattributes', attributes, 'a1');
    await expect(get(md5('x'))).rejects.toThrow(
      `has content MD5 ${right}, but the case declares ${md5('x')}`,
    );
    expect(paths(await get(right))).toEqual(['.gitattributes', 'a']);
    await expect(get(md5('x'))).rejects.toThrow('hash mismatch');
    await expect(openSnapshots().get(fromGit(dir, commits[0], { digest: '0'.repeat(64) }))).rejects.toThrow(
      'hash mismatch',
    );
  });
});

describe('bad archives', () => {
  test('an entry outside the tree is refused', async () => {
    await expect(fromZip({ 'r/a': '1', 'r/@@/@@/evil': '2' })).rejects.toThrow(
      /tree.zip: the entry r\/..\/..\/evil points outside/,
    );
  });

  test('nothing is written through a symlink', async () => {
    const outside = scratch();
    await expect(fromZip({ 'r/door': { link: outside }, 'r/door/evil': '1' })).rejects.toThrow(
      'door is both a folder and a symlink',
    );
    expect(readdirSync(outside)).toEqual([]);
  });

  test('a symlink that points outside is left out and named', async () => {
    const links = {
      'r/abs': { link: '/etc/passwd' },
      'r/up': { link: '../x' },
      'r/here': { link: '.' },
      'r/sly': { link: 'here/..' },
    };
    const snapshot = await fromZip({ 'r/a': '1', ...links });
    expect([paths(snapshot), snapshot.escapingLinks]).toEqual([
      ['a', 'here'],
      ['abs', 'sly', 'up'],
    ]);
    expect(readdirSync(snapshot.dir).sort()).toEqual(['a', 'here']);
  });

  test('one past the size limit is refused before it is unpacked', async () => {
    const bytes = await zipBytes({ 'r/bomb': 'x'.repeat(1000) });
    bytes.writeUInt32LE(2 ** 31, bytes.indexOf('PK\x01\x02', 0, 'latin1') + 24);
    const path = join(scratch({ 'bomb.zip': bytes }), 'bomb.zip');
    await expect(openSnapshots().get({ type: 'zip', path })).rejects.toThrow(
      'r/bomb is past the size limit of 1 GiB',
    );
    expect(existsSync(join(process.env.VULNTRIAL_CACHE, 'blobs'))).toBe(false);
  });

  test('one that is cut short or absent is named', async () => {
    const dir = scratch({ 'cut.zip': (await zipBytes({ a: '1' })).subarray(0, 40) });
    await expect(openSnapshots().get({ type: 'zip', path: join(dir, 'cut.zip') })).rejects.toThrow(
      'cut.zip: not a readable archive',
    );
    await expect(openSnapshots().get({ type: 'zip', path: join(dir, 'no.zip') })).rejects.toThrow(
      'no.zip: no such file',
    );
  });
});

test('links are followed as the kernel follows them', () => {
  const target = fc
    .array(fc.constantFrom('..', '.', 'd', 'x', 'y'), { minLength: 1, maxLength: 3 })
    .map((parts) => parts.join('/'));
  let compared = 0;
  fc.assert(
    fc.property(target, target, (x, y) => {
      const root = realpathSync(join(scratch({ 'tree/d/file': '' }), 'tree'));
      symlinkSync(x, join(root, 'x'));
      symlinkSync(y, join(root, 'd/y'));
      if (!existsSync(join(root, 'x'))) return;
      const real = relative(root, realpathSync.native(join(root, 'x')));
      const end = followLink(
        'x',
        new Map([
          ['x', x],
          ['d/y', y],
        ]),
        40,
      );
      expect(end).toEqual(real.startsWith('..') ? { type: 'outside' } : { type: 'inside', path: real });
      compared += 1;
    }),
    { numRuns: 200 },
  );
  expect(compared).toBeGreaterThan(30);
});
