import { existsSync, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { cacheDir } from '../../host/index.js';
import { isWithin } from '../files/workspace.js';

export const SYSTEM_PATH = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin'];

const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32'];

/** What programs need of /etc in order to start. */
const NEEDED_OF_ETC =
  /^(alternatives|ld\.so\.(cache|conf|conf\.d)|ld-musl-.*|os-release|debian_version|protocols|services|mime\.types|magic|python3.*|java.*|crypto-policies)$/;
const CERTIFICATES = ['/etc/ssl/certs', '/etc/ssl/cert.pem', '/etc/ssl/openssl.cnf']
  .concat(['/etc/pki/ca-trust', '/etc/pki/tls/certs', '/etc/pki/tls/cert.pem'])
  .concat(['/etc/ca-certificates', '/var/lib/ca-certificates']);
/** Debian's Maven; its settings.xml stays out. */
const MAVEN_START = ['/etc/maven/m2.conf', '/etc/maven/logging'];
const SETTINGS_IN_A_PREFIX = [
  ...['etc/npmrc', 'etc/yarnrc', 'etc/pip.conf', 'pip.conf', 'etc/gitconfig'],
  ...['cargo/config', 'cargo/config.toml', 'cargo/credentials', 'cargo/credentials.toml'],
];
const NAME_RESOLUTION = ['/etc/resolv.conf', '/etc/hosts', '/etc/gai.conf'];

/** What every bubblewrap sandbox sees of the host. */
export function systemPaths(network: boolean): string[] {
  const etc = readdirSync('/etc').filter((name) => NEEDED_OF_ETC.test(name));
  return [
    ...SYSTEM_FOLDERS,
    ...etc.map((name) => `/etc/${name}`),
    ...MAVEN_START,
    ...CERTIFICATES,
    ...(network ? NAME_RESOLUTION : []),
  ].filter((path) => existsSync(path));
}

/** The system's folders that are no links to others. */
export function systemFolders(): string[] {
  return SYSTEM_FOLDERS.filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isDirectory());
}

/** Clients' settings that lie in the system's folders, and may hold a token. */
export function hiddenSystemFiles(): string[] {
  return ['/usr', '/usr/local']
    .flatMap((prefix) => SETTINGS_IN_A_PREFIX.map((path) => `${prefix}/${path}`))
    .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isFile());
}

export function isSystemPath(path: string): boolean {
  const mounted = [...SYSTEM_FOLDERS, '/etc/alternatives', ...CERTIFICATES];
  return (
    mounted.some((folder) => isWithin(path, folder)) &&
    !hiddenSystemFolders().some((folder) => isWithin(path, folder))
  );
}

/** The user's files inside the system's folders, as in an image that keeps its work in /usr/src/app. */
export function hiddenSystemFolders(): string[] {
  const folders = privateFolders().filter((path) => /^\/usr\/(?!(s?bin|lib|local|share)$)./.test(path));
  if (existsSync('/usr/src')) folders.push('/usr/src');
  return folders.filter((path) => !folders.some((other) => other !== path && isWithin(path, other)));
}

/** Whether mounting this folder would show the whole of the home folder or the cache. */
export function holdsPrivateFolder(path: string): boolean {
  return privateFolders().some((folder) => isWithin(folder, realpathSync.native(path)));
}

function privateFolders(): string[] {
  return [homedir(), cacheDir()].filter((path) => existsSync(path)).map((path) => realpathSync.native(path));
}
