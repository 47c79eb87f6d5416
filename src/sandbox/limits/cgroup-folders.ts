import { join, relative } from 'node:path';
import { isWithin } from '../files/workspace.js';

/** One cgroup, as the folder of each controller. In version 2 they are all the same. */
export interface CgroupFolders {
  version: 1 | 2;
  memory: string;
  pids: string;
  cpu?: string;
}

/** Where a process's cgroup is, from the texts of its /proc/PID/cgroup and of /proc/self/mountinfo. */
export function cgroupFolders(membership: string, mountinfo: string): CgroupFolders | undefined {
  const mounts = mountinfo.split('\n').map((line) => {
    const [mount = '', fileSystem = ''] = line.split(' - ');
    const [, , , root = '', point = ''] = mount.split(' ');
    const [type, , options = ''] = fileSystem.split(' ');
    return { root, point, type, options: options.split(',') };
  });
  const groups = membership.split('\n').flatMap((line) => {
    const [, controllers, path] = /^\d+:([^:]*):(.+)$/.exec(line) ?? [];
    return controllers === undefined || !path ? [] : [{ controllers: controllers.split(','), path }];
  });

  /** The version 2 hierarchy is the one that names no controller. */
  function folderOf(controller: string): string | undefined {
    const path = groups.find(({ controllers }) => controllers.includes(controller))?.path ?? '';
    const mount = mounts.find(
      ({ type, options, root }) =>
        (controller ? type === 'cgroup' && options.includes(controller) : type === 'cgroup2') &&
        isWithin(path, root),
    );
    return mount && join(mount.point, relative(mount.root, path));
  }

  const [memory, pids, cpu, unified] = ['memory', 'pids', 'cpu', ''].map(folderOf);
  if (memory && pids) return { version: 1, memory, pids, cpu };
  return unified ? { version: 2, memory: unified, pids: unified, cpu: unified } : undefined;
}
