import { posix } from 'node:path';
import { quote } from 'shlex';
import { dayAfter } from '../day-after.js';
import { folderWith } from '../nearest-manifest.js';
import type { TaskClues } from '../project-setup.js';
import { filesUnder } from '../setup-script.js';
import { readPackage } from './node-package.js';

export const NPM_FLAGS = '--ignore-scripts --no-audit --no-fund';
const NPM_LOCKS = ['npm-shrinkwrap.json', 'package-lock.json'];
const [YARN_LOCK, PNPM_LOCK] = ['yarn.lock', 'pnpm-lock.yaml'];
/** The release of pnpm for each version of its lock file. */
const PNPM_FOR_LOCK: Record<string, string> = { '5': '7', '6': '8' };

export interface Installation {
  /** The folder that has the lock file, or else the manifest of the workspace. */
  root: string;
  /** The client to install beside `repo/`, where the project's scripts find it too. */
  client?: Record<string, string>;
  /** Run in `root`. */
  command: string;
}

/** `npm install` with the releases of the fix's day. A commit may ask for one that came out after it. */
export function npmInstall(fixDate: string | undefined, flags: string): string {
  const install = `npm install ${NPM_FLAGS} --legacy-peer-deps ${flags}`.trim();
  return fixDate ? `${install} --before ${dayAfter(fixDate)} || ${install}` : install;
}

/** How the project's own client installs all that it declares: by its lock file, or else as of the fix's day. */
export async function ownInstallation({ vulnerable, folder, fixDate }: TaskClues): Promise<Installation> {
  const { paths, read } = vulnerable;
  const manifest = posix.join(folder, 'package.json');
  const locked = folderWith([...NPM_LOCKS, YARN_LOCK, PNPM_LOCK, 'pnpm-workspace.yaml'], manifest, paths);
  const isWorkspace = async (dir: string): Promise<boolean> =>
    paths.includes(posix.join(dir, 'pnpm-workspace.yaml')) ||
    Boolean((await readPackage(filesUnder(vulnerable, dir))).workspaces);
  const above = locked ?? '.';
  const root = above === folder || (await isWorkspace(above)) ? above : folder;
  const has = (name: string): boolean => paths.includes(posix.join(root, name));
  const declared = /^(\w+)@([\d.]+)/.exec(
    (await readPackage(filesUnder(vulnerable, root))).packageManager ?? '',
  );
  const versionOf = (client: string): string | undefined =>
    declared?.[1] === client ? declared[2] : undefined;
  const dated = npmInstall(fixDate, '--no-package-lock');

  if (has(PNPM_LOCK) || has('pnpm-workspace.yaml')) {
    const lockVersion = /^lockfileVersion: '?(\d+)/m.exec(await read(posix.join(root, PNPM_LOCK)))?.[1] ?? '';
    const filter =
      root === folder ? '' : ` --filter . --filter ${quote(`{./${posix.relative(root, folder)}}...`)}`;
    // The store does not outlast set-up, so nothing may link to it.
    const install = `pnpm install --ignore-scripts --store-dir /tmp/pnpm --package-import-method copy --config.engine-strict=false${filter}`;
    const client = { pnpm: versionOf('pnpm') ?? PNPM_FOR_LOCK[lockVersion] ?? '9' };
    return { root, client, command: `${install} --frozen-lockfile || ${install} --no-frozen-lockfile` };
  }
  if (NPM_LOCKS.some(has) && !versionOf('yarn')) {
    const flags = `${NPM_FLAGS} --legacy-peer-deps --engine-strict=false`;
    return { root, command: `npm ci ${flags} || npm install ${flags} --no-save` };
  }
  if (!has(YARN_LOCK)) return { root, command: dated };
  if ((await read(posix.join(root, YARN_LOCK))).includes('\n__metadata:')) {
    const settings =
      'YARN_NODE_LINKER=node-modules YARN_ENABLE_SCRIPTS=0 YARN_NPM_REGISTRY_SERVER="$(npm config get registry)"';
    return {
      root,
      client: { '@yarnpkg/cli-dist': versionOf('yarn') ?? '3' },
      command: `${settings} yarn install || ${dated}`,
    };
  }
  const command = [
    // The lock file names Yarn's own registry, whatever the user's settings say.
    'registry=$(npm config get registry | sed -E "s,/?\\$,/,") && cp yarn.lock /tmp/yarn.lock',
    String.raw`sed -i -E "s#https://registry\.(yarnpkg\.com|npmjs\.org)/#$registry#" yarn.lock`,
    `yarn install --pure-lockfile --ignore-scripts --ignore-engines --non-interactive --registry "$registry" || ${dated}`,
    'cp /tmp/yarn.lock yarn.lock && rm -f node_modules/.yarn-integrity',
  ];
  return { root, client: { yarn: '1' }, command: command.join('\n') };
}
