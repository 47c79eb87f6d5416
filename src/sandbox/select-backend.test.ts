import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { findProgram, programOutput } from '../host/index.js';
import { scratch } from '../testing/index.js';
import { namespaceAdvice } from './bubblewrap/probe-bubblewrap.js';
import { installAdvice } from './diagnosis.js';
import { type SandboxChoice, sandboxDiagnostics, selectBackend } from './index.js';
import { cgroupFolders } from './limits/cgroup-folders.js';
import { readKernelFile } from './limits/limits.js';
import { NAME_PREFIX } from './owner-name.js';
import { startHarness } from './testing/harness-process.js';
import { podmanChoice } from './testing/index.js';
import { markedSleep, PATIENTLY } from './testing/shell-sandbox.js';

afterEach(() => void vi.unstubAllEnvs());

test('bubblewrap is the default, and Docker is reported missing with its remedy', async () => {
  podmanChoice();
  const bin = scratch();
  for (const name of ['bwrap', 'podman', 'runc', 'cp', 'chmod', 'newuidmap', 'newgidmap']) {
    const program = findProgram(name, `${process.env.PATH}:/usr/sbin`);
    if (program) symlinkSync(program, join(bin, name));
  }
  vi.stubEnv('PATH', bin);
  expect((await selectBackend()).name).toBe('bubblewrap');
  expect((await selectBackend({ image: 'some-image' })).name).toBe('podman');
  expect(await sandboxDiagnostics()).toMatchObject([
    { name: 'bubblewrap', works: true, summary: expect.stringMatching(/limited by (cgroup|a watchdog)/) },
    {
      name: 'docker',
      works: false,
      problem: 'docker is not on PATH',
      remedy: expect.stringMatching(/install/i),
    },
    { name: 'podman', works: true, overlay: 'copy' },
  ]);
});

test('with no sandbox, the refusal says how to get one', async () => {
  vi.stubEnv('PATH', scratch());
  await expect(selectBackend()).rejects.toThrow(
    /bwrap is not on PATH.*bubblewrap[\s\S]*podman is not on PATH/,
  );
  await expect(selectBackend()).rejects.toHaveProperty('name', 'SetupError');
});

test('advice fits the system', () => {
  expect(installAdvice('bubblewrap', 'linux', 'ID=pop\nID_LIKE="ubuntu debian"')).toContain(
    'apt-get install bubblewrap',
  );
  expect(installAdvice('podman', 'linux', 'NAME="Research"\nID=fedora')).toContain('dnf install podman');
  expect(installAdvice('bubblewrap', 'linux', 'ID=nixos')).toContain("system's bubblewrap package");
  expect(installAdvice('bubblewrap', 'darwin', '')).toContain('brew install podman');
  const ubuntu = (path: string) =>
    path === '/proc/sys/kernel/apparmor_restrict_unprivileged_userns' ? '1\n' : '';
  expect(namespaceAdvice('/usr/bin/bwrap', ubuntu)).toContain('profile bwrap /usr/bin/bwrap');
});

test.each<[string, () => SandboxChoice]>([
  ['bubblewrap', () => ({ backend: 'bubblewrap' })],
  ['podman', podmanChoice],
])('%s: killing the harness ends its commands, and the next run clears the rest', async (name, choose) => {
  const [sleep, cache] = [markedSleep(), scratch()];
  const select = `await selectBackend(${JSON.stringify(choose())})`;
  const options = { env: { VULNTRIAL_CACHE: cache } };
  const { child, done } = startHarness(
    `const sandbox = await (${select}).open({ mounts: [], workdir: '/' });
     await sandbox.exec({ command: ['sh', '-c', '(setsid ${sleep.command} &); ${sleep.command}'], timeoutMs: 1e6 });`,
    options,
  );
  await expect.poll(() => sleep.pids().length, PATIENTLY).toBe(2);
  const cgroup = cgroupFolders(
    readKernelFile(`/proc/${sleep.pids()[0]}/cgroup`),
    readKernelFile('/proc/self/mountinfo'),
  );
  child.kill('SIGKILL');
  await done;
  await expect.poll(sleep.pids, PATIENTLY).toEqual([]);
  const owned = `${NAME_PREFIX}${child.pid}-`;
  if (name === 'podman')
    await expect.poll(() => programOutput('podman', ['ps', '--all']), PATIENTLY).not.toContain(owned);

  expect(readdirSync(join(cache, 'tmp'))).toHaveLength(1);
  expect((await startHarness(select, options).done).stderr).toBe('');
  expect(readdirSync(join(cache, 'tmp'))).toEqual([]);
  const folders = [cgroup?.memory, cgroup?.pids].filter((folder) => folder?.includes(owned));
  expect(folders.filter((folder) => existsSync(folder as string))).toEqual([]);
});
