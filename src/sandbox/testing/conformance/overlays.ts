import { chmodSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cacheDir } from '../../../host/index.js';
import { scratch } from '../../../testing/index.js';
import type { Sandbox, SandboxChoice } from '../../index.js';
import { shellSandbox } from '../shell-sandbox.js';

async function describeChanges(sandbox: Sandbox) {
  const entries = (await sandbox.changes('/work')).map(async (change) => {
    if (change.type === 'deleted') return [change.path, 'deleted'];
    if (change.type === 'symlink') return [change.path, `-> ${change.linkTarget}`];
    return [change.path, `${await change.read()}${change.executable ? ' (x)' : ''}`];
  });
  return Object.fromEntries(await Promise.all(entries));
}

export function overlays(choice: SandboxChoice) {
  const overlayOf = (source: string) =>
    shellSandbox(choice, { workdir: '/work', mounts: [{ source, target: '/work', mode: 'overlay' }] });

  test('every kind of change is listed, and the source is untouched', async () => {
    const names = ['edited', 'kept', 'gone', 'script', 'to-folder', 'to-pipe', 'dir/kept', 'dir/gone'].concat(
      ['removed/a', 'removed/deep/b', 'remade/old', 'remade/deep/old', 'moved/a', 'to-file/a', 'to-link/a'],
    );
    const source = scratch(Object.fromEntries(names.map((name) => [name, 'old'])));
    symlinkSync('kept', join(source, 'link'));
    symlinkSync('nowhere', join(source, 'dir/dangling'));
    const { sandbox, sh } = await overlayOf(source);
    expect(await sandbox.changes('/work')).toEqual([]);
    const result = await sh(`set -e
      printf new >edited; rm gone dir/gone; chmod +x script; printf new >$'dir/é\\n'; printf new >$'\\xff'
      rm -r removed remade; mkdir -p remade/deep; printf new >remade/deep/new; mv moved renamed
      rm to-folder; mkdir to-folder; printf new >to-folder/a; rm to-pipe; mkfifo to-pipe
      rm -r to-file to-link; printf new >to-file; ln -s /etc to-link
      mkdir locked; printf new >locked/a; chmod 0 locked/a locked`);
    expect(result).toMatchObject({ exitCode: 0, stderr: '' });
    const deleted = [
      'gone',
      'dir/gone',
      'removed/a',
      'removed/deep/b',
      'remade/old',
      'remade/deep/old',
    ].concat(['moved/a', 'to-folder', 'to-pipe', 'to-file/a', 'to-link/a']);
    const written = ['edited', 'dir/é\n', '\ufffd', 'remade/deep/new', 'to-folder/a', 'to-file', 'locked/a'];
    expect(await describeChanges(sandbox)).toEqual({
      ...Object.fromEntries(deleted.map((path) => [path, 'deleted'])),
      ...Object.fromEntries(written.map((path) => [path, 'new'])),
      script: 'old (x)',
      'renamed/a': 'old',
      'to-link': '-> /etc',
    });
    for (const name of names) expect(readFileSync(join(source, name), 'utf8')).toBe('old');
    await sh(`cd /tmp; python3 -c 'import os\nfor _ in range(50): os.mkdir("d" * 99); os.chdir("d" * 99)'`);
    await expect(sandbox.changes('/tmp')).rejects.toThrow('not an overlay');
    await sandbox.close();
    expect(readdirSync(cacheDir('tmp'))).toEqual([]);
  });

  test('sandboxes on one source do not see each other, and an inner mount is no change', async () => {
    const source = scratch({ file: 'old', 'tests/a': 'old' });
    chmodSync(join(source, 'file'), 0o755);
    await (await overlayOf(source)).sh('echo new >file; touch /tmp/first');
    const { sandbox, sh } = await shellSandbox(choice, {
      workdir: '/work',
      mounts: [
        { source: scratch({ b: 'hidden' }), target: '/work/tests', mode: 'read-only' },
        { source: join(source, 'file'), target: '/work/added', mode: 'read-only' },
        { source, target: '/work', mode: 'overlay' },
      ],
    });
    expect((await sh('test -x file && cat file tests/*; ls /tmp')).stdout).toBe('oldhidden');
    expect(await sandbox.changes('/work')).toEqual([]);
  });

  test('reading a change never follows a link to the host', async () => {
    const outside = scratch({ file: 'of the host' });
    const { sandbox, sh } = await overlayOf(scratch());
    await sh('mkdir dir; echo new >dir/file');
    const [change] = await sandbox.changes('/work');
    await sh(`rm -r dir; ln -s ${outside} dir`);
    await expect(change?.type === 'file' && change.read()).rejects.toThrow('was replaced');
  });
}
