import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { findProgram, readText, runProgram } from '../../host/index.js';
import { holdsPrivateFolder } from './system-paths.js';

/** How the user's pip, npm, Go and git reach their registries. */
export interface ClientSettings {
  env: Record<string, string>;
  /** Configuration files and what they point to, to be mounted read-only at their own paths. */
  paths: string[];
}

type Setting = [name: string, value: string];

const CLIENT_VARIABLE =
  /^(pip_.+|uv_(index|default_index|extra_index|find_links|native_tls|http_).*|npm_config_.+|corepack_(npm_.+|integrity_keys)|go(proxy|noproxy|private|sumdb|nosumdb|insecure)|(https?|all|no)_proxy|ssl_cert_(file|dir)|(requests|curl)_ca_bundle|node_extra_ca_certs|git_ssl_.+|netrc)$/i;
/** These say where things go on the host, or describe the `npm run` that started the harness. */
const HOST_ONLY =
  /^(pip_(cache_dir|target|prefix|root|user|log|src|python|require_v.+)|npm_config_(cache|(local_|global_)?prefix|global|tmp|logs_dir|init.module|node.gyp|user.agent|call|package|yes|loglevel))$/i;
const MODEL_KEY = /api_?key|^(openai|anthropic|poolside|antares|vulntrial)_/i;
/** The settings whose values are files or folders that the client reads. */
const POINTS_TO_FILES =
  /(cert|ca_?file|ca_bundle|ca_certs|cert_?(file|dir)|keyfile|cainfo|capath|ssl_?key|find_links|constraint|index_url|goproxy|netrc)$/i;

export async function clientSettings(): Promise<ClientSettings> {
  const host = Object.entries(process.env).filter((entry): entry is Setting => entry[1] !== undefined);
  const [pipUser, pipSystem] = [pipUserConfig(), existing('/etc/pip.conf', '/etc/xdg/pip/pip.conf')];
  const [npmUser, npmGlobal] = npmConfigs();
  const files = [pipUser, pipSystem, npmUser, npmGlobal].filter((file) => file !== undefined);
  const texts = await Promise.all(files.map((file) => readText(file)));
  const git = await gitSettings();

  // An .npmrc may take its token from the environment, as `${NPM_TOKEN}`.
  const referenced = texts.flatMap((text) => [...text.matchAll(/\$\{(\w+)\??\}/g)].map((match) => match[1]));
  const variables = [...(await goSettings()), ...host].filter(
    ([name]) =>
      (CLIENT_VARIABLE.test(name) || (referenced.includes(name) && !/^(HOME|PATH)$/.test(name))) &&
      !HOST_ONLY.test(name) &&
      !MODEL_KEY.test(name) &&
      !/^(pip_config_file|npm_config_(user|global)config)$/i.test(name),
  );
  const env = Object.fromEntries([
    ...variables,
    ...git.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
    ...Object.entries({
      GIT_CONFIG_COUNT: String(git.length),
      PIP_CONFIG_FILE: pipUser,
      npm_config_userconfig: npmUser,
      npm_config_globalconfig: npmGlobal,
      // The user's files may name cache folders that the sandbox does not have.
      npm_config_cache: '/tmp/.cache/npm',
      PIP_CACHE_DIR: '/tmp/.cache/pip',
    }).filter(([, value]) => value !== undefined),
  ]);
  const pointedTo = [...variables, ...git, ...texts.flatMap(iniSettings)].flatMap(pathsIn);
  const paths = [...files, ...pointedTo].filter((path) => existsSync(path) && !holdsPrivateFolder(path));
  return { env, paths: [...new Set(paths)] };
}

/** The `name = value` lines of pip.conf, .npmrc or Go's env file. An indented line goes on with the value. */
export function iniSettings(text: string): Setting[] {
  const lines = text
    .replace(/^\s*[#;].*$/gm, '')
    .matchAll(/^[ \t]*([^\s=[]+)[ \t]*=(.*(?:\r?\n[ \t]+[^\s=]+[ \t]*(?=\r?$))*)/gm);
  return [...lines].map(([, name = '', value = '']) => [name, value.trim().replace(/^"(.*)"$/, '$1')]);
}

function pathsIn([name, value]: Setting): string[] {
  if (!POINTS_TO_FILES.test(name.replaceAll('-', '_'))) return [];
  const separators = /cert_dir$/i.test(name) ? ':' : /[\s,|]+/;
  return [value, ...value.split(separators)].map((word) => word.replace(/^file:\/\//, '')).filter(isAbsolute);
}

function existing(...paths: (string | undefined)[]): string | undefined {
  return paths.find((path) => path && existsSync(path));
}

/** Where programs keep their settings: by XDG's rule, and on macOS. */
function configFiles(path: string): string[] {
  const folders = [process.env.XDG_CONFIG_HOME || join(homedir(), '.config')];
  return [...folders, join(homedir(), 'Library/Application Support')].map((folder) => join(folder, path));
}

function pipUserConfig(): string | undefined {
  return existing(
    process.env.PIP_CONFIG_FILE,
    ...configFiles('pip/pip.conf'),
    join(homedir(), '.pip/pip.conf'),
  );
}

function npmConfigs(): (string | undefined)[] {
  const { env } = process;
  const prefix = dirname(dirname(realpathSync(findProgram('node') ?? process.execPath)));
  return [
    existing(env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG ?? join(homedir(), '.npmrc')),
    existing(env.npm_config_globalconfig ?? env.NPM_CONFIG_GLOBALCONFIG ?? join(prefix, 'etc/npmrc')),
  ].map((path) => path && realpathSync(path));
}

async function goSettings(): Promise<Setting[]> {
  const file = process.env.GOENV ? existing(process.env.GOENV) : existing(...configFiles('go/env'));
  return file ? iniSettings(await readText(file)) : [];
}

/** Proxies, certificates and rewritten addresses; no identity, credential helper or hook. */
async function gitSettings(): Promise<Setting[]> {
  if (!findProgram('git')) return [];
  const query = ['config', '--null', '--get-regexp', '^(http|url)\\.'];
  const { stdout } = await runProgram('git', query, { cwd: '/' });
  return [...stdout.toString().matchAll(/([^\0\n]+)\n([^\0]*)\0/g)].map(([, key = '', value = '']) => [
    key,
    value,
  ]);
}
