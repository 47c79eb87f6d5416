import { expect, test } from 'vitest';
import { scratch } from '../../../testing/index.js';
import type { SandboxChoice } from '../../index.js';
import { shellSandbox } from '../shell-sandbox.js';

/** What both a cgroup and the watchdog must do. Each command stays small even if its limit fails. */
export function limitConformance(choice: SandboxChoice) {
  const limits = { memoryBytes: 128 * 2 ** 20, processes: 20 };
  const hold = (megabytes: number) =>
    `python3 -c 'import time; b = b"x" * (${megabytes} << 20); time.sleep(20)'`;

  test('memory is limited, for all processes together', async () => {
    const { sh } = await shellSandbox(choice, { limits });
    expect(await sh(`echo start; exec ${hold(256)}`)).toMatchObject({
      limit: 'memory',
      exitCode: 137,
      stdout: 'start\n',
    });
    expect((await sh(`for _ in 1 2 3 4; do ${hold(50)} & done; wait -n`)).limit).toBe('memory');
    // Address space is free, and pages that forked processes share count once.
    const modest = `import mmap, os, time
m = mmap.mmap(-1, 1 << 40, mmap.MAP_PRIVATE, 0); b = b"x" * (50 << 20); os.fork(); os.fork(); time.sleep(0.3)`;
    const result = await sh(`python3 -c '${modest}'`);
    expect([result.exitCode, result.limit]).toEqual([0, undefined]);
  });

  test('filling shared memory ends no later command', async () => {
    const { sh } = await shellSandbox(choice, { limits });
    const fill = 'import os; f = os.memfd_create("a")\nfor _ in range(200): os.write(f, bytes(1 << 20))';
    await sh(`python3 -c '${fill}'`);
    expect(await sh('echo next')).toMatchObject({ exitCode: 0, stdout: 'next\n' });
  });

  const writeBytes = 8 * 2 ** 20;
  const fill = (folder: string) => `for n in 1 2 3 4 5 6; do head -c 3M /dev/zero >${folder}/$n; done`;

  test.each([
    ['many files', fill('/tmp')],
    ['files in an overlay', `${fill('/work')}; sleep 20`],
    ['one huge allocation', 'fallocate -l 64M /tmp/a || head -c 64M /dev/zero >/tmp/a; sleep 20'],
    [
      'deleted files',
      'exec 7>/tmp/a 8>/tmp/b; rm /tmp/[ab]; for n in 7 8; do head -c 7M /dev/zero >&$n; done; sleep 20',
    ],
  ])('writes are limited: %s', async (_kind, script) => {
    const mounts = [{ source: scratch(), target: '/work', mode: 'overlay' as const }];
    const { sh } = await shellSandbox(choice, { mounts, limits: { writeBytes } });
    expect((await sh(script)).limit).toBe('writes');
    expect(await sh('rm -f /tmp/? /work/*; echo next')).toMatchObject({ exitCode: 0, stdout: 'next\n' });
    const later = await sh('head -c 3M /dev/zero >/tmp/a');
    expect([later.exitCode, later.limit]).toEqual([0, undefined]);
  });

  test('writes add up over commands, and what was there before does not count', async () => {
    const source = scratch({ old: 'x'.repeat(writeBytes) });
    const { sh } = await shellSandbox(choice, {
      mounts: [{ source, target: '/work', mode: 'overlay' }],
      limits: { writeBytes },
    });
    const write = async (name: string) => (await sh(`head -c 6M /dev/zero >/work/${name}; sleep 0.3`)).limit;
    expect([await write('a'), await write('b')]).toEqual([undefined, 'writes']);
    expect((await sh('echo more >/work/c')).exitCode).not.toBe(0);
  });

  test('processes and threads are limited', async () => {
    const { sh } = await shellSandbox(choice, { limits });
    const start = (each: string) => `python3 -c 'import os, threading, time
for _ in range(60): ${each}
time.sleep(20)'`;
    expect((await sh(start('os.fork() or os._exit(time.sleep(20) or 0)'))).limit).toBe('processes');
    const thread = 'threading.Thread(target=time.sleep, args=[20], daemon=True).start()';
    expect((await sh(start(thread))).limit).toBe('processes');
    const result = await sh('for _ in {1..15}; do sleep 0.2 & done; wait');
    expect([result.exitCode, result.limit]).toEqual([0, undefined]);
  });
}
