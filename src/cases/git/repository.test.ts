import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { git, gitRepository, scratch } from '../../testing/index.js';
import { openRepository, repositoryName } from '../index.js';

afterEach(() => vi.unstubAllEnvs());

const { dir, commits } = gitRepository({ a: '1' }, { a: '2' }, { a: null, b: '2' }, { c: '3' });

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
  expect(await repository.changedPaths(commits[1], commits[2])).toEqual(['a', 'b']);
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
