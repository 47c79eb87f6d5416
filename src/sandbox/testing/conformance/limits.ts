import { expect, test } from 'vitest';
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
