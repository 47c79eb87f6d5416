import { lstatSync, readlinkSync } from 'node:fs';
import { isWithin, type Workspace } from '../files/workspace.js';
import type { PackageMasks } from '../host-access/installed-packages.js';
import { KVM_DEVICE } from '../host-access/kvm.js';
import { hiddenSystemFiles, hiddenSystemFolders, systemPaths } from '../host-access/system-paths.js';
import type { Toolchain } from '../host-access/toolchain.js';
import { LOOP_SHELL } from '../session/session-sandbox.js';

/** Commands run as this user whoever starts the harness, so that they behave the same under root. */
export const SANDBOX_UID = '1000';

export interface Layout {
  workspace: Workspace;
  network: boolean;
  kvm: boolean;
  links: Toolchain['links'];
  masks: PackageMasks;
  /** Whether commands can be kept from making user namespaces of their own. */
  disableUserns: boolean;
  /** The folder with the sandbox's own passwd, group and hosts, and an empty file. */
  etc: string;
}

/** The descriptors are those that launch-bubblewrap.sh opens. */
export function bubblewrapArguments(layout: Layout): string[] {
  const { workspace, network, kvm, links, masks, disableUserns, etc } = layout;
  const system = systemPaths(network);
  const hidden = hiddenSystemFolders();
  const targets = workspace.mounts.map(({ target }) => target).filter((path) => path !== '/tmp');
  const ownEtc = ['passwd', 'group', ...(network ? [] : ['hosts'])];
  // Only a folder that gets mounts of its own needs a file system, which takes longer to set up.
  const holders = masks.hidden.filter((path) => masks.kept.some(({ target }) => isWithin(target, path)));
  const emptied = (path: string): string[] =>
    holders.includes(path) ? ['--tmpfs', path] : ['--ro-bind', `${etc}/nothing`, path];
  // These live in memory, which a watchdog would not see fill up.
  const inMemory = ['/', '/dev', ...hidden, ...holders];
  const isMounted = (path: string): boolean =>
    [...system, ...targets].some((folder) => isWithin(path, folder));
  return [
    ...['--unshare-all', '--unshare-user', '--uid', SANDBOX_UID, '--gid', SANDBOX_UID, '--cap-drop', 'ALL'],
    ...(network ? ['--share-net'] : []),
    ...(disableUserns ? ['--disable-userns'] : []),
    ...['--hostname', 'sandbox', '--as-pid-1', '--new-session', '--die-with-parent'],
    ...system.flatMap((path) =>
      !path.startsWith('/etc/') && lstatSync(path).isSymbolicLink()
        ? ['--symlink', readlinkSync(path), path]
        : ['--ro-bind', path, path],
    ),
    ...hidden.flatMap((path) => ['--tmpfs', path]),
    ...hiddenSystemFiles().flatMap((path) => ['--ro-bind', `${etc}/empty`, path]),
    ...ownEtc.flatMap((name) => ['--ro-bind', `${etc}/${name}`, `/etc/${name}`]),
    ...['--clearenv', '--info-fd', '3', '--perms', '0111', '--file', '5', LOOP_SHELL],
    ...['--proc', '/proc', '--dev', '/dev'],
    ...(kvm ? ['--dev-bind', KVM_DEVICE, KVM_DEVICE] : []),
    ...workspace.mounts.flatMap(({ source, target, mode }) => {
      const overlay = workspace.overlays.find((each) => each.target === target);
      if (overlay?.type === 'mount')
        return ['--overlay-src', source, '--overlay', overlay.upper, overlay.work, target];
      return [mode === 'writable' ? '--bind' : '--ro-bind', source, target];
    }),
    ...masks.hidden.flatMap(emptied),
    ...masks.kept.flatMap(({ source, target }) => ['--ro-bind', source, target]),
    ...masks.hiddenInKept.flatMap(emptied),
    ...[...new Map(links.map(({ path, to }) => [path, to]))]
      .filter(([path]) => !isMounted(path))
      .flatMap(([path, to]) => ['--symlink', to, path]),
    ...inMemory.flatMap((path) => ['--remount-ro', path]),
    ...['--chdir', '/'],
  ];
}
