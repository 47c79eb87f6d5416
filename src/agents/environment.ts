import { statSync } from 'node:fs';
import { readText } from '../host/index.js';
import { PROVIDERS, type Provider } from './providers.js';

const MAX_DOTENV_BYTES = 2 ** 20;

type Variables = Record<string, string | undefined>;

export interface ProviderEnvironment {
  key?: string;
  apiBase?: string;
}

export interface Environment {
  of(provider: Provider): ProviderEnvironment;
  /** Every provider's key, in use or not. */
  keys: string[];
}

export function keyVariable(provider: Provider): string {
  return `${provider.toUpperCase()}_API_KEY`;
}

/** The process's variables, then those of `.env`. Nothing is put into `process.env`, where children would see it. */
export async function readEnvironment(dotenvPath = '.env'): Promise<Environment> {
  const file = await readDotenv(dotenvPath);
  const from = (variables: Variables, provider: Provider): ProviderEnvironment => ({
    key: variables[keyVariable(provider)]?.trim() || undefined,
    apiBase: variables[`${provider.toUpperCase()}_BASE_URL`]?.trim() || undefined,
  });
  return {
    of(provider) {
      const own = from(process.env, provider);
      // The folder may be someone else's checkout: its .env must not redirect the user's own key.
      if (own.key) return own;
      const saved = from(file, provider);
      return { key: saved.key, apiBase: own.apiBase ?? saved.apiBase };
    },
    keys: PROVIDERS.flatMap((provider) =>
      [process.env, file].flatMap((each) => from(each, provider).key ?? []),
    ),
  };
}

async function readDotenv(path: string): Promise<Variables> {
  // Python users often have a virtual environment of this name.
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory() !== false) return {};
  const { parse } = await import('dotenv');
  return parse(await readText(path, MAX_DOTENV_BYTES));
}
