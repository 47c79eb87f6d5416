import { existsSync, realpathSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { findProgram, readText, runProgram } from '../../host/index.js';
import { HOME_PATH } from '../files/workspace.js';
import { buildToolSettings, MAVEN_SETTINGS_PATH } from './build-tool-settings.js';
import { holdsPrivateFolder } from './system-paths.js';
import { iniWithoutTokens, isLogin, tokensIn, withoutTokens } from './tokens.js';

/** How the user's package clients and git reach their registries. */
export interface ClientSettings {
  env: Record<string, string>;
  /** The text of each configuration file, by its path in the sandbox. */
  files: Map<string, string>;
  /** What the settings point to, to be mounted read-only at its own path. */
  paths: string[];
  /** The secrets in the user's own settings, whether or not the sandbox gets them. */
  tokens: string[];
}

type Setting = [name: string, value: string];

const CLIENT_VARIABLES = [
  ...['pip_.+', 'uv_(index|default_index|extra_index|find_links|native_tls|http_).*'],
  ...['npm_config_.+', 'corepack_(npm_.+|integrity_keys)', 'node_extra_ca_certs'],
  ...['go(proxy|noproxy|private|sumdb|nosumdb|insecure)', 'cargo_(registry|registries|http|net)_.+'],
  ...['(https?|all|no)_proxy', 'ssl_cert_(file|dir)', '(requests|curl)_ca_bundle', 'git_ssl_.+'],
];
const CLIENT_VARIABLE = new RegExp(`^(${CLIENT_VARIABLES.join('|')})$`, 'i');
const SET_FOR_THE_SANDBOX = /^(home|path|pip_config_file|npm_config_(user|global)config)$/i;
const NETRC_PATH = `${HOME_PATH}/.netrc`;
/** These say where things go on the host, or describe the `npm run` that started the harness. */
const HOST_ONLY =
  /^(pip_(cache_dir|target|prefix|root|user|log|src|python|require_v.+)|npm_config_(cache|(local_|global_)?prefix|global|tmp|logs_dir|init.module|node.gyp|user.agent|call|package|yes|loglevel))$/i;
const MODEL_KEY = /api_?key|^(openai|anthropic|poolside|antares|vulntrial)_/i;
/** The settings whose values are files or folders that the client reads. */
const POINTS_TO_FILES =
  /(cert|ca_?file|ca_bundle|ca_certs|cert_?(file|dir)|keyfile|cainfo|capath|ssl_?key|find_links|constraint|index_url|goproxy)$/i;

/** An .npmrc may take a value from the environment, as `${NPM_TOKEN}`; Maven writes `${env.TOKEN}`. */
const REFERENCE = /\$\{(?:env\.)?(\w+)\??\}/g;
/** Of the files that settings point to, those that are text and may hold a token or a key. */
const POINTS_TO_TEXT = /(cert|ca_?file|ca_bundle|ca_certs|cert_?file|cainfo|constraint)$/i;

export const NO_CLIENT_SETTINGS: ClientSettings = { env: {}, files: new Map(), paths: [], tokens: [] };

/** Unless `withTokens`, the registries' addresses come without anything that logs in to them. */
export async function clientSettings(withTokens: boolean): Promise<ClientSettings> {
  const pipFiles = [process.env.PIP_CONFIG_FILE, ...configFiles('pip/pip.conf')];
  const pipUser = existing(...pipFiles, join(homedir(), '.pip/pip.conf'));
  const pipSystem = existing('/etc/pip.conf', '/etc/xdg/pip/pip.conf');
  const [npmUser, npmGlobal] = npmConfigs();
  const iniFiles = await Promise.all(
    [pipUser, pipSystem, npmUser, npmGlobal]
      .filter((path) => path !== undefined)
      .map(async (target) => ({ target, text: await readText(target) })),
  );
  const uvFile = existing(process.env.UV_CONFIG_FILE, ...configFiles('uv/uv.toml'), '/etc/uv/uv.toml');
  const toolFiles = await buildToolSettings(uvFile, withTokens);
  const netrc = existing(process.env.NETRC, join(homedir(), '.netrc'));
  const netrcText = netrc ? await readText(netrc) : '';

  const host = Object.entries(process.env).filter((entry): entry is Setting => entry[1] !== undefined);
  const passable = [...(await goSettings()), ...host].filter(([name]) => isPassable(name));
  const referenced = [...iniFiles, ...toolFiles].flatMap(({ text }) =>
    [...text.matchAll(REFERENCE)].map(([, name]) => name),
  );
  const own = {
    variables: passable.filter(
      ([name]) => CLIENT_VARIABLE.test(name) || (withTokens && referenced.includes(name)),
    ),
    git: await gitSettings(),
  };
  const given = (settings: Setting[]): Setting[] => (withTokens ? settings : settingsWithoutTokens(settings));
  const [variables, git] = [given(own.variables), given(own.git)];

  const files = new Map(toolFiles.map(({ target, text }) => [target, text]));
  const addresses = settingsWithoutTokens(passable);
  for (const { target, text } of iniFiles)
    files.set(target, withTokens ? text : iniWithoutTokens(filledIn(text, addresses)));
  if (withTokens && netrc) files.set(NETRC_PATH, netrcText);

  const settings = [
    ...variables,
    ...git,
    ...iniFiles.flatMap(({ target }) => iniSettings(files.get(target) ?? '')),
  ];
  if (!withTokens)
    for (const [path, text] of await pointedFilesWithoutTokens(settings)) files.set(path, text);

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
      NETRC: files.has(NETRC_PATH) ? NETRC_PATH : undefined,
      MAVEN_OPTS: files.has(MAVEN_SETTINGS_PATH) ? `-Duser.home=${HOME_PATH}` : undefined,
      // The user's files may name cache folders that the sandbox does not have.
      npm_config_cache: '/tmp/.cache/npm',
      PIP_CACHE_DIR: '/tmp/.cache/pip',
    }).filter(([, value]) => value !== undefined),
  ]);
  const ownInFiles = iniFiles.flatMap(({ text }) => iniSettings(filledIn(text, passable)));
  const tokens = [
    ...[...own.variables, ...own.git, ...ownInFiles].flatMap(([name, value]) => tokensIn(name, value)),
    ...toolFiles.flatMap((file) => file.tokens.map((token) => filledIn(token, passable))),
    ...[...netrcText.matchAll(/\bpassword\s+"?([^\s"]+)/g)].map(([, password = '']) => password),
  ];
  const paths = [...new Set(settings.flatMap(pathsIn))].filter((path) => !files.has(path));
  return { env, files, paths, tokens: [...new Set(tokens)] };
}

/** What must be struck from all that a set-up with tokens prints and leaves. */
export async function clientTokens(): Promise<string[]> {
  return (await clientSettings(true)).tokens;
}

function isPassable(name: string): boolean {
  return !HOST_ONLY.test(name) && !MODEL_KEY.test(name) && !SET_FOR_THE_SANDBOX.test(name);
}

function settingsWithoutTokens(settings: Setting[]): Setting[] {
  return settings
    .filter(([name, value]) => !isLogin(name, value))
    .map(([name, value]) => [withoutTokens(name), withoutTokens(value)]);
}

function filledIn(text: string, variables: Setting[]): string {
  const values = new Map(variables);
  return text.replace(REFERENCE, (reference, name: string) => values.get(name) ?? reference);
}

/** A file of constraints may name an index with its password, and a bundle of certificates may hold a key. */
async function pointedFilesWithoutTokens(settings: Setting[]): Promise<[path: string, text: string][]> {
  const paths = settings.filter(([name]) => POINTS_TO_TEXT.test(name)).flatMap(pathsIn);
  const changed: [string, string][] = [];
  for (const path of new Set(paths.filter((each) => statSync(each).isFile()))) {
    const text = await readFile(path, 'utf8');
    const clean = withoutTokens(text);
    if (clean !== text) changed.push([path, clean]);
  }
  return changed;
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
  return [value, ...value.split(separators)]
    .map((word) => word.replace(/^file:\/\//, ''))
    .filter((path) => isAbsolute(path) && existsSync(path) && !holdsPrivateFolder(path));
}

function existing(...paths: (string | undefined)[]): string | undefined {
  return paths.find((path) => path && existsSync(path));
}

/** Where programs keep their settings: by XDG's rule, and on macOS. */
function configFiles(path: string): string[] {
  const folders = [process.env.XDG_CONFIG_HOME || join(homedir(), '.config')];
  return [...folders, join(homedir(), 'Library/Application Support')].map((folder) => join(folder, path));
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
  const entries = stdout.toString().matchAll(/([^\0\n]+)\n([^\0]*)\0/g);
  return [...entries].map(([, key = '', value = '']) => [key, value]);
}
