import { statSync } from 'node:fs';
import { SetupError } from '../errors/index.js';
import { readText } from '../host/index.js';
import { PROVIDERS, type Provider } from './providers.js';

const MAX_DOTENV_BYTES = 2 ** 20;

type Variables = Record<string, string | undefined>;

export interface ProviderEnvironment {
  key?: string;
  apiBase?: string;
  /** For Bedrock. With this, `key` is a secret access key, which signs requests and is never sent. */
  signing?: { accessKeyId: string; sessionToken?: string };
  region?: string;
}

export interface Environment {
  of(provider: Provider): ProviderEnvironment;
  /** Every provider's key, in use or not. */
  keys: string[];
}

/** The first name is the AI SDK's, and the others are those of the provider's own clients. */
const KEY_VARIABLES: Partial<Record<Provider, [string, ...string[]]>> = {
  google: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_API_KEY'],
  azure: ['AZURE_API_KEY', 'AZURE_OPENAI_API_KEY'],
  bedrock: ['AWS_BEARER_TOKEN_BEDROCK'],
};
const OTHER_ADDRESS_VARIABLES: Partial<Record<Provider, string>> = {
  google: 'GOOGLE_GEMINI_BASE_URL',
  azure: 'AZURE_OPENAI_ENDPOINT',
  bedrock: 'AWS_ENDPOINT_URL_BEDROCK_RUNTIME',
};
const SECRET_VARIABLES = [...PROVIDERS.flatMap(keyVariables), 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'];

function keyVariables(provider: Provider): [string, ...string[]] {
  return KEY_VARIABLES[provider] ?? [`${provider.toUpperCase()}_API_KEY`];
}

export function keyVariable(provider: Provider): string {
  return keyVariables(provider)[0];
}

/** The process's variables, then those of `.env`. Nothing is put into `process.env`, where children would see it. */
export async function readEnvironment(dotenvPath = '.env'): Promise<Environment> {
  const file = await readDotenv(dotenvPath);
  return {
    of(provider) {
      const own = providerEnvironment(process.env, provider);
      // The folder may be someone else's checkout: its .env must not redirect the user's own key.
      if (own.key) return own;
      const saved = providerEnvironment(file, provider);
      return { ...saved, apiBase: own.apiBase ?? saved.apiBase, region: own.region ?? saved.region };
    },
    keys: SECRET_VARIABLES.flatMap((name) =>
      [process.env, file].flatMap((each) => firstOf(each, [name]) ?? []),
    ),
  };
}

function providerEnvironment(variables: Variables, provider: Provider): ProviderEnvironment {
  const key = firstOf(variables, keyVariables(provider));
  const apiBase = firstOf(
    variables,
    [`${provider.toUpperCase()}_BASE_URL`, OTHER_ADDRESS_VARIABLES[provider] ?? []].flat(),
  );
  if (provider === 'azure') {
    const resource = hostLabel(variables, ['AZURE_RESOURCE_NAME']);
    return { key, apiBase: apiBase ?? (resource && `https://${resource}.openai.azure.com/openai/v1`) };
  }
  if (provider !== 'bedrock') return { key, apiBase };

  // Only variables are read: never a profile, and never an instance's metadata service.
  const region = hostLabel(variables, ['AWS_REGION', 'AWS_DEFAULT_REGION']);
  const place = { region, apiBase: apiBase ?? (region && `https://bedrock-runtime.${region}.amazonaws.com`) };
  const accessKeyId = firstOf(variables, ['AWS_ACCESS_KEY_ID']);
  if (key || !accessKeyId) return { ...place, key };
  const sessionToken = firstOf(variables, ['AWS_SESSION_TOKEN']);
  return {
    ...place,
    key: firstOf(variables, ['AWS_SECRET_ACCESS_KEY']),
    signing: { accessKeyId, sessionToken },
  };
}

function firstOf(variables: Variables, names: string[]): string | undefined {
  return names.map((name) => variables[name]?.trim()).find(Boolean);
}

/** A value that becomes a part of a host's name, and so must not be able to name another host. */
function hostLabel(variables: Variables, names: string[]): string | undefined {
  const label = firstOf(variables, names);
  if (label === undefined || /^[a-z\d-]+$/i.test(label)) return label;
  throw new SetupError(`${names.join(' or ')} must be a plain name, of letters, digits and hyphens.`);
}

async function readDotenv(path: string): Promise<Variables> {
  // Python users often have a virtual environment of this name.
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory() !== false) return {};
  const { parse } = await import('dotenv');
  return parse(await readText(path, MAX_DOTENV_BYTES));
}
