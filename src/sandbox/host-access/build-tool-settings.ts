import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse as parseToml, stringify as toToml } from 'smol-toml';
import { errorMessage, SetupError } from '../../errors/index.js';
import { readText } from '../../host/index.js';
import { HOME_PATH } from '../files/workspace.js';
import { isLogin, tokensIn, withoutTokens } from './tokens.js';

/** One of the user's settings files, as the sandbox is to have it. */
export interface SettingsFile {
  target: string;
  text: string;
  /** The secrets that the user's own file holds. */
  tokens: string[];
}

export const MAVEN_SETTINGS_PATH = `${HOME_PATH}/.m2/settings.xml`;

/** The tables that say where packages come from. The others name programs and folders of the host. */
const CARGO_TABLES = /^(registry|registries|source|http|net)$/;
const UV_SETTINGS = /^(index|(extra-)?index-url|index-strategy|native-tls|allow-insecure-host)$/;
const MAVEN_SECRET = /<(password|passphrase|value)>([^<]*)</g;
const MAVEN_LOGINS = /<(servers|username|password|properties)>[\s\S]*?<\/\1>/g;
const MAVEN_HOST_ONLY = /<!--[\s\S]*?-->|<localRepository>[^<]*<\/localRepository>/g;

/** The registry settings of Cargo, uv and Maven, each put where that tool looks in a sandbox. */
export async function buildToolSettings(
  uvFile: string | undefined,
  withTokens: boolean,
): Promise<SettingsFile[]> {
  const cargoHome = process.env.CARGO_HOME || join(homedir(), '.cargo');
  const cargoFiles = ['config', 'config.toml', ...(withTokens ? ['credentials', 'credentials.toml'] : [])];
  const cargo = cargoFiles.map((name) => join(cargoHome, name));
  const files = await Promise.all([
    // Cargo looks in every folder above the one that it runs in.
    tomlSettings(cargo, '/.cargo/config.toml', CARGO_TABLES, withTokens),
    tomlSettings(uvFile ? [uvFile] : [], '/etc/uv/uv.toml', UV_SETTINGS, withTokens),
    mavenSettings(withTokens),
  ]);
  return files.filter((file) => file !== undefined);
}

async function tomlSettings(
  paths: string[],
  target: string,
  wanted: RegExp,
  withTokens: boolean,
): Promise<SettingsFile | undefined> {
  const tables = await Promise.all(paths.filter((path) => existsSync(path)).map(readToml));
  if (tables.length === 0) return undefined;
  const settings = Object.entries(tables.reduce(merged)).filter(([name]) => wanted.test(name));
  const tokens: string[] = [];
  const json = JSON.stringify(Object.fromEntries(settings), (name, value: unknown) => {
    if (typeof value !== 'string') return value;
    tokens.push(...tokensIn(name, value));
    if (withTokens) return value;
    return isLogin(name, value) ? undefined : withoutTokens(value);
  });
  return { target, text: toToml(JSON.parse(json)), tokens };
}

type Table = Record<string, unknown>;

async function readToml(path: string): Promise<Table> {
  const text = await readText(path);
  try {
    return parseToml(text);
  } catch (cause) {
    // The further lines of the message quote the file, which may hold a token.
    throw new SetupError(`${path}: ${errorMessage(cause).split('\n')[0]}. Correct that file.`);
  }
}

function merged(first: Table, second: Table): Table {
  const isTable = (value: unknown): value is Table => typeof value === 'object' && !Array.isArray(value);
  const joined = Object.entries(second).map(([name, value]) => {
    const other = first[name];
    return [name, isTable(other) && isTable(value) ? merged(other, value) : value];
  });
  return { ...first, ...Object.fromEntries(joined) };
}

async function mavenSettings(withTokens: boolean): Promise<SettingsFile | undefined> {
  const path = join(homedir(), '.m2/settings.xml');
  if (!existsSync(path)) return undefined;
  const text = (await readText(path)).replace(MAVEN_HOST_ONLY, '');
  const secrets = [...text.matchAll(MAVEN_SECRET)].flatMap(([, , value = '']) => tokensIn('password', value));
  return {
    target: MAVEN_SETTINGS_PATH,
    text: withTokens ? text : withoutTokens(text.replace(MAVEN_LOGINS, '')),
    tokens: [...secrets, ...tokensIn('', text)],
  };
}
