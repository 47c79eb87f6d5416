import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { cacheDir } from '../../../host/index.js';
import { scratch } from '../../../testing/index.js';
import type { SandboxChoice } from '../../index.js';
import { markedSleep, PATIENTLY, shellSandbox } from '../shell-sandbox.js';

export function stopping(choice: SandboxChoice) {
  const daemon = (command: string) => `(setsid nohup ${command} >/dev/null 2>&1 &)`;

  test('no process outlives its command, a detached one included', async () => {
    const [sleep, out] = [markedSleep(), scratch()];
    const { sh } = await shellSandbox(choice, {
      mounts: [{ source: out, target: '/out', mode: 'writable' }],
    });
    const running = sh(
      `${daemon(sleep.command)}; ${sleep.command} & until [ -e /out/go ]; do sleep 0.05; done`,
    );
    await expect.poll(() => sleep.pids().length, PATIENTLY).toBe(2);
    symlinkSync('.', join(out, 'go'));
    expect((await running).exitCode).toBe(0);
    expect(sleep.pids()).toEqual([]);
  });

  test('a time-out gives every process SIGTERM and a grace, then kills it', async () => {
    const sleep = markedSleep();
    const { sh } = await shellSandbox(choice);
    const flusher = `(trap 'sleep 0.1; echo flushed; exit' TERM; echo started; sleep 100 & wait)`;
    const stubborn = `(trap '' TERM; ${daemon(sleep.command)})`;
    expect(await sh(`${stubborn}; ${flusher} & wait`, { timeoutMs: 2000 })).toMatchObject({
      exitCode: 143,
      limit: 'time',
      stdout: 'started\nflushed\n',
    });
    expect(sleep.pids()).toEqual([]);
    expect((await sh(sleep.command, { timeoutMs: 0 })).limit).toBe('time');
    expect(await sh('echo next')).toMatchObject({ exitCode: 0, stdout: 'next\n' });
  });

  test('a command that ended while the harness was busy did not time out', async () => {
    const out = scratch();
    const { sh } = await shellSandbox(choice, {
      mounts: [{ source: out, target: '/out', mode: 'writable' }],
    });
    const running = sh('touch /out/ran', { timeoutMs: 500 });
    await setImmediate();
    do Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
    while (!existsSync(join(out, 'ran')));
    expect((await running).limit).toBeUndefined();
  });

  test('a command that kills everything in sight still times out, and its files last', async () => {
    const sleep = markedSleep();
    const { sh } = await shellSandbox(choice, {
      mounts: [{ source: scratch(), target: '/work', mode: 'overlay' }],
    });
    await sh('echo kept | tee /tmp/a >/work/b');
    const result = await sh(`echo before; kill -9 -1; ${sleep.command}`, { timeoutMs: 2000 });
    expect(result).toMatchObject({ exitCode: 137, limit: 'time', stdout: 'before\n' });
    expect((await sh('cat /tmp/a /work/b')).stdout).toBe('kept\nkept\n');
    expect(sleep.pids()).toEqual([]);
  });

  test('abort and close reject the command and leave nothing', async () => {
    const sleep = markedSleep();
    const { sandbox, sh } = await shellSandbox(choice);
    await expect(sh('touch ran', { signal: AbortSignal.abort(new Error('early')) })).rejects.toThrow('early');
    const controller = new AbortController();
    for (const [signal, stop, message] of [
      [controller.signal, async () => controller.abort(new Error('enough')), 'enough'],
      [undefined, () => sandbox.close(), 'closed'],
    ] as const) {
      const running = sh(`test -e ran && exit; ${daemon(sleep.command)}; ${sleep.command}`, { signal });
      await expect.poll(() => sleep.pids().length, PATIENTLY).toBe(2);
      await Promise.all([expect(running).rejects.toThrow(message), stop()]);
      expect(sleep.pids()).toEqual([]);
    }
    await expect(sh('true')).rejects.toThrow('closed');
    expect(readdirSync(cacheDir('tmp'))).toEqual([]);
  });

  test('a sandbox that is killed from outside rejects', async () => {
    const sleep = markedSleep();
    const { sh } = await shellSandbox(choice);
    const running = sh(`exec ${sleep.command}`);
    await expect.poll(() => sleep.pids().length, PATIENTLY).toBe(1);
    const loop = Number(/PPid:\s(\d+)/.exec(readFileSync(`/proc/${sleep.pids()[0]}/status`, 'utf8'))?.[1]);
    expect(readFileSync(`/proc/${loop}/status`, 'utf8')).toMatch(/NSpid:.*\d\s1\n/);
    process.kill(loop, 'SIGKILL');
    await expect(running).rejects.toThrow('sandbox ended');
    await expect(sh('true')).rejects.toThrow('sandbox ended');
    expect(existsSync(`/proc/${loop}`)).toBe(false);
  });
}
