import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { git, gitRepository, scratch } from '../../testing/index.js';
import { openFix, openRepository, openSnapshots, repositoryName } from '../index.js';

afterEach(() => vi.unstubAllEnvs());

const { dir, commits } = gitRepository({ a: '1' }, { a: '2' }, { a: null, b: '2' }, { c: '3' });

async function changedPaths(repo, ...revisions) {
  const [vulnerable, fixed] = revisions.map((revision) => ({ type: 'git', repo, revision }));
  return (await openFix({ vulnerable, fixed })).changes.map(({ path }) => path);
}

/** The user's own git settings turn the URL into the local repository. */
function remote(name, target = dir) {
  const url = `https://git.invalid/owner/${name}`;
  vi.stubEnv('GIT_CONFIG_COUNT', '1');
  vi.stubEnv('GIT_CONFIG_KEY_0', `url.file://${target}.insteadOf`);
  vi.stubEnv('GIT_CONFIG_VALUE_0', url);
  return url;
}

test('a commit is downloaded with its parent alone, and history only when needed', async () => {
  const url = remote('one');
  const repository = await openRepository(url);
  expect(await Promise.all([repository.resolve(commits[3]), repository.resolve(`${commits[3]}^`)])).toEqual([
    commits[3],
    commits[2],
  ]);
  await expect((await openRepository(url, { offline: true })).resolve(commits[0])).rejects.toThrow(
    '--offline',
  );
  expect(await repository.parents(commits[2])).toEqual([commits[1]]);
  expect(await repository.resolve(commits[0].slice(0, 8))).toBe(commits[0]);
  expect(await changedPaths(url, commits[1], commits[2])).toEqual(['a', 'b']);
  expect([
    String(await repository.readFile(commits[0], 'a')),
    await repository.readFile(commits[0], 'b'),
  ]).toEqual(['1', undefined]);
  await expect(repository.resolve('f'.repeat(40))).rejects.toThrow(
    `unknown commit ${'f'.repeat(40)} in ${url}`,
  );
});

test('a download that fails says so', async () => {
  const repository = await openRepository(remote('gone', join(scratch(), 'nothing')));
  await expect(repository.resolve(commits[0])).rejects.toThrow(
    'cannot download https://git.invalid/owner/gone',
  );
});

test('mirrors are bare or ordinary clones', async () => {
  const home = scratch();
  git(home, 'clone', '--quiet', '--bare', dir, 'Owner+bare.git');
  git(home, 'clone', '--quiet', dir, 'owner+plain');
  const options = { mirrors: ['/nowhere/{name}', join(home, '{owner}+{name}')], offline: true };
  for (const url of ['https://git.invalid/Owner/bare.git', 'git@git.invalid:Owner/Plain']) {
    expect(await (await openRepository(url, options)).resolve('HEAD~3')).toBe(commits[0]);
  }
});

test('a revision is never an option, and a folder inside a repository is not one', async () => {
  await expect((await openRepository(dir)).resolve('--all')).rejects.toThrow('unknown commit --all');
  await expect(openRepository(join(dir, 'sub'))).rejects.toThrow('is not a git repository');
  expect(repositoryName('https://host.invalid/a/b.git/')).toEqual({ owner: 'a', name: 'b' });
});

test('a parent that is not there is explained', async () => {
  const shallow = scratch();
  git(shallow, 'clone', '--quiet', '--depth=1', `file://${dir}`, '.');
  await expect((await openRepository(shallow)).resolve('HEAD^')).rejects.toThrow('the clone is shallow');
  await expect((await openRepository(dir)).resolve(`${commits[0]}^`)).rejects.toThrow('with no parent');
});

test('nothing that a repository configures is run', async () => {
  const { dir, commits } = gitRepository(
    { '.gitattributes': 'a filter=x\nstamp export-subst\n', a: 'first', stamp: '$Format:%D$', lost: 'lost' },
    { a: 'second' },
  );
  git(dir, 'tag', 'v1', commits[0]);
  git(dir, 'replace', commits[0], commits[1]);
  const blob = git(dir, 'rev-parse', 'HEAD:lost');
  rmSync(join(dir, '.git/objects', blob.slice(0, 2), blob.slice(2)));
  const marks = scratch();
  for (const key of ['filter.x.smudge', 'core.fsmonitor', 'remote.origin.uploadpack'])
    git(dir, 'config', key, `touch ${join(marks, key)}; false`);
  git(dir, 'config', 'remote.origin.url', dir);
  git(dir, 'config', 'remote.origin.promisor', 'true');

  const repository = await openRepository(dir);
  expect(await changedPaths(dir, commits[0], commits[1])).toEqual(['a']);
  expect(await repository.readFile(commits[0], 'lost')).toBeUndefined();
  const snapshot = await openSnapshots().get({
    type: 'git',
    repo: dir,
    revision: commits[0],
    exported: true,
  });
  const texts = ['a', 'stamp'].map((path) => readFileSync(join(snapshot.dir, path), 'utf8'));
  expect([texts, readdirSync(marks)]).toEqual([['first', 'tag: v1'], []]);
});
