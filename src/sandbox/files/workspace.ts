import { chmodSync, mkdirSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { errorCode, errorMessage, InputError } from '../../errors/index.js';
import { makeTempDir, programOutput, removeTree } from '../../host/index.js';
import type { Mount } from '../sandbox.js';

/** Where the harness hands files to the sandbox. */
export const CONTROL_PATH = '/.vulntrial';
export const HOME_PATH = '/home/sandbox';

export type Overlay = {
  source: string;
  target: string;
  /** The folder of the host that takes the writes. */
  upper: string;
  /** Other mounts inside this one, relative to it. They are no change. */
  covered: string[];
} & ({ type: 'mount'; work: string } | { type: 'copy' });

/** The host's side of one sandbox. */
export interface Workspace {
  dir: string;
  control: string;
  /** Outer ones first. An overlay that is a copy appears as a writable mount of that copy. */
  mounts: Mount[];
  overlays: Overlay[];
}

export function normalTarget(target: string): string {
  if (!posix.isAbsolute(target)) throw new InputError(`${target}: a path in the sandbox must be absolute.`);
  return posix.resolve(target);
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** `files`: texts that the sandbox is to have, by their paths in it. */
export async function createWorkspace(
  requested: Mount[],
  overlayBy: Overlay['type'],
  files: ReadonlyMap<string, string>,
): Promise<Workspace> {
  const resolved = requested.map(resolveMount);
  const dir = await makeTempDir();
  // These calls take microseconds, far less than a trip through the thread pool.
  const folder = (name: string): string => {
    mkdirSync(join(dir, name));
    return join(dir, name);
  };
  try {
    const control = folder('control');
    const own: Mount[] = [
      { source: control, target: CONTROL_PATH, mode: 'read-only' },
      { source: folder('tmp'), target: '/tmp', mode: 'writable' },
      { source: folder('home'), target: HOME_PATH, mode: 'writable' },
    ];
    for (const [index, [target, text]] of [...files].entries()) {
      // A mount there would come with folders that an engine makes as root, closed to the sandbox's user.
      const inHome = isWithin(target, HOME_PATH);
      const source = inHome
        ? join(dir, 'home', posix.relative(HOME_PATH, target))
        : join(dir, `file-${index}`);
      mkdirSync(dirname(source), { recursive: true });
      writeFileSync(source, text, { mode: 0o600 });
      if (!inHome) own.push({ source, target, mode: 'read-only' });
    }
    const lastOfEachTarget = new Map([...own, ...resolved].map((mount) => [mount.target, mount]));
    const mounts = [...lastOfEachTarget.values()].sort((a, b) => a.target.length - b.target.length);
    const overlays: Overlay[] = [];
    for (const [index, { source, target, mode }] of mounts.entries()) {
      if (mode !== 'overlay') continue;
      const upper = folder(`upper-${index}`);
      const covered = mounts
        .filter((other) => other.target !== target && isWithin(other.target, target))
        .map((other) => posix.relative(target, other.target));
      if (overlayBy === 'copy') await programOutput('cp', ['-RPp', `${source}/.`, upper]);
      chmodSync(upper, statSync(source).mode | 0o700);
      if (overlayBy === 'mount') {
        overlays.push({ type: 'mount', source, target, upper, covered, work: folder(`work-${index}`) });
      } else {
        overlays.push({ type: 'copy', source, target, upper, covered });
        mounts[index] = { source: upper, target, mode: 'writable' };
      }
    }
    return { dir, control, mounts, overlays };
  } catch (error) {
    await removeTree(dir);
    throw error;
  }
}

function resolveMount({ source, target, mode }: Mount): Mount {
  const normal = normalTarget(target);
  try {
    if (mode === 'overlay' && !statSync(source).isDirectory()) throw new Error('an overlay needs a folder');
    return { source: realpathSync(source), target: normal, mode };
  } catch (cause) {
    const reason = errorCode(cause) === 'ENOENT' ? 'no such file or folder' : errorMessage(cause);
    throw new InputError(`${source} cannot be mounted at ${target}: ${reason}`, { cause });
  }
}
