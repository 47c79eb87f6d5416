import { chmodSync, cpSync, existsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { VULNERABLE_SERVER } from '../../locate/testing/index.js';
import { changedSince } from '../../scan/changed-since.js';
import { readWorkingTree } from '../../scan/working-tree.js';
import { cli, commit, git, gitRepository, scratch, writeFiles } from '../../testing/index.js';

const changed = async (dir, ref = 'main') => [...(await changedSince(await readWorkingTree(dir), ref))];

/** A program that leaves a mark when it is run. */
function tripwire(dir = scratch(), name = 'tripwire') {
  const mark = join(scratch(), 'ran');
  writeFiles(dir, { [name]: `#!/bin/sh\n: > ${mark}\nexit 1\n` });
  chmodSync(join(dir, name), 0o755);
  return { program: join(dir, name), ran: () => existsSync(mark) };
}

function configure(dir, program) {
  const settings = [
    'filter.x.clean',
    'filter.x.process',
    'diff.x.textconv',
    'diff.external',
    'core.fsmonitor',
  ];
  for (const name of settings) git(dir, 'config', name, program);
  cpSync(program, join(dir, '.git/hooks/post-index-change'));
}

const FILES = { 'a.js': 'a\n', 'b.js': 'b\n', '.gitattributes': '* filter=x diff=x\n' };

test("no program of a repository's or a submodule's settings runs, and changes are still found", async () => {
  const { program, ran } = tripwire();
  const { dir } = gitRepository(FILES);
  git(dir, 'clone', '--quiet', gitRepository(FILES).dir, 'lib');
  commit(dir);
  for (const each of [dir, join(dir, 'lib')]) {
    configure(each, program);
    utimesSync(join(each, 'a.js'), 1e9, 1e9);
    writeFiles(each, { 'b.js': 'c\n' });
  }
  writeFiles(dir, { 'a.js': 'a\r\n' });
  expect([await changed(dir), ran()]).toEqual([['b.js', 'lib/b.js'], false]);
});

test('a committed folder that is laid out as a git directory is only files', async () => {
  const { program, ran } = tripwire();
  const inner = gitRepository(FILES).dir;
  configure(inner, program);
  git(inner, 'config', 'core.worktree', '.');
  const { dir } = gitRepository({ 'src/a.js': 'a\n', 'src/.gitattributes': FILES['.gitattributes'] });
  cpSync(join(inner, '.git'), join(dir, 'src'), { recursive: true });
  commit(dir);
  writeFiles(dir, { 'src/a.js': 'b\n' });
  expect([await changed(join(dir, 'src')), ran()]).toEqual([['a.js'], false]);
});

test('a partial clone fetches nothing', async () => {
  const { program, ran } = tripwire();
  const origin = gitRepository(FILES).dir;
  commit(origin, { 'a.js': 'b\n' });
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  const dir = scratch();
  git(dir, 'clone', '--quiet', '--filter=tree:0', `file://${origin}`, '.');
  git(dir, 'config', 'remote.origin.uploadpack', program);
  await expect(changed(dir, 'HEAD~1')).rejects.toThrow('a scan fetches nothing');
  expect(ran()).toBe(false);
});

test("the project's folders on PATH supply no program", async () => {
  const { dir } = gitRepository({ 'a.js': VULNERABLE_SERVER });
  const wires = ['git', 'node_modules/.bin/git'].map((name) => tripwire(dir, name));
  const PATH = `.:${dir}/node_modules/.bin:${process.env.PATH}`;
  const { code } = await cli(['scan', '.', '--cwe', '22', '--since', 'main'], { cwd: dir, env: { PATH } });
  expect([code, ...wires.map(({ ran }) => ran())]).toEqual([0, false, false]);
});

test("an analyser gets the source as it is, without the project's settings for it", async () => {
  const dir = scratch({ 'a.js': 'password = "kept"', 'eslint.config.js': '', 'sub/.pylintrc': '' });
  const command = `test "$(find . -type f)" = ./a.js && grep -q kept a.js && echo '{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"x"}},"results":[]}]}'`;
  const { json } = await cli(['scan', dir, '--cwe', '22', '--json', '--agent', `sarif:${command}`]);
  expect(json()).toMatchObject({ errors: [], withheld: ['eslint.config.js', 'sub/.pylintrc'] });
});

test('an analyser that Python starts imports nothing from the tree', async () => {
  const marker = join(scratch(), 'ran');
  const dir = scratch({ 'json/__init__.py': `open("${marker}", "w")\n` });
  const log = '{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"x"}},"results":[]}]}';
  const agent = `sarif:echo '${log}' | python3 -m json.tool`;
  const { json } = await cli(['scan', dir, '--cwe', '22', '--json', '--agent', agent]);
  expect(json().errors).toEqual([]);
  expect(existsSync(marker)).toBe(false);
});
