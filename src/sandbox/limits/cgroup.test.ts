import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, writeFiles } from '../../testing/index.js';
import { createCgroup } from './cgroup.js';
import { cgroupFolders } from './cgroup-folders.js';

const UNIFIED = '35 24 0:30 / /sys/fs/cgroup rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate\n';

test('finds a version 2 cgroup', () => {
  const folder = '/sys/fs/cgroup/user.slice/a:b.scope';
  expect(cgroupFolders('0::/user.slice/a:b.scope\n', UNIFIED)).toEqual({
    version: 2,
    memory: folder,
    pids: folder,
    cpu: folder,
  });
  expect(cgroupFolders('', '')).toBeUndefined();
});

test('finds version 1 cgroups, also where only a subtree is mounted', () => {
  const mounts = `${UNIFIED}1 2 0:3 /box /cg/memory rw - cgroup cgroup rw,memory
1 2 0:4 / /cg/pids rw - cgroup cgroup rw,pids
1 2 0:5 / /cg/cpuset rw - cgroup cgroup rw,cpuset
1 2 0:6 / /cg/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n`;
  expect(cgroupFolders('5:cpuset:/x\n4:memory:/box/job\n3:pids:/\n2:cpu,cpuacct:/a\n0::/\n', mounts)).toEqual(
    {
      version: 1,
      memory: '/cg/memory/job',
      pids: '/cg/pids',
      cpu: '/cg/cpu,cpuacct/a',
    },
  );
});

// A plain folder stands in, since a controller serves only one version at a time.
test('writes version 2 limits, and blames a command only for events of its own time', async () => {
  const parent = scratch();
  const folders = { version: 2, memory: parent, pids: parent } as const;
  const { joinFiles, monitor } = await createCgroup(folders, { memoryBytes: 4096, processes: 7 });
  expect(joinFiles).toEqual([expect.stringMatching(/cgroup\.procs$/)]);
  const cgroup = dirname(joinFiles[0] as string);
  expect(['memory.max', 'pids.max'].map((file) => readFileSync(join(cgroup, file), 'utf8'))).toEqual([
    '4096',
    '7',
  ]);
  const { exceeded } = monitor(0);
  writeFiles(cgroup, { 'memory.events': 'max 90\noom 1\noom_kill 0\n', 'pids.events': 'max 0\n' });
  expect(exceeded()).toBeUndefined();
  writeFiles(cgroup, { 'memory.events': 'max 99\noom 2\noom_kill 1\n' });
  expect([exceeded(), exceeded('137'), exceeded()]).toEqual(['memory', 'memory', undefined]);
  writeFiles(cgroup, { 'pids.events': 'max 3\n' });
  expect(exceeded('1')).toBe('processes');
});
