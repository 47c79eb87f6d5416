import { expect, test } from 'vitest';
import { packagePath, runProgram } from '../../host/index.js';
import { scratch } from '../../testing/index.js';

test('a command during which the disk was full has no result, even if there is room again when it ends', async () => {
  const cache = scratch();
  const script = `
    import { rmSync, writeFileSync } from 'node:fs';
    import { setTimeout as sleep } from 'node:timers/promises';
    import { selectBackend } from ${JSON.stringify(packagePath('dist/sandbox/index.js'))};
    const sandbox = await (await selectBackend({ backend: 'bubblewrap' })).open({ mounts: [], workdir: '/tmp' });
    const run = (line) => sandbox.exec({ command: ['sh', '-c', line], timeoutMs: 60000 })
      .then(({ stdout }) => stdout, (error) => error.message);
    const disturbed = run('sleep 2; echo done');
    await sleep(100);
    const filler = process.env.VULNTRIAL_CACHE + '/filler';
    try { writeFileSync(filler, Buffer.alloc(2 ** 24)); } catch {}
    await sleep(200);
    rmSync(filler);
    console.log(JSON.stringify([await disturbed, await run('echo next')]));
    await sandbox.close();`;
  const ownMounts = ['--mount', ...(process.getuid?.() === 0 ? [] : ['--map-root-user'])];
  const onSmallDisk = ['sh', '-c', `mount -t tmpfs -o size=8m none ${cache} && exec "$@"`, 'sh'];
  const node = [process.execPath, '--input-type=module', '--eval', script];
  const { stdout, stderr } = await runProgram('unshare', [...ownMounts, ...onSmallDisk, ...node], {
    env: { VULNTRIAL_CACHE: cache },
  });
  expect(stderr).toBe('');
  expect(JSON.parse(String(stdout))).toEqual([expect.stringContaining('the disk is full'), 'next\n']);
});
