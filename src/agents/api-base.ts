import { InputError } from '../errors/index.js';
import type { ModelSettings } from './model-settings.js';
import { HOSTED_API_BASES, HOSTED_DOMAINS, isProvider, PROVIDERS, type Provider } from './providers.js';

export function parseApiBase(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // The text is not shown, as it may hold a password.
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new InputError('The API base must be an http or https URL, such as http://localhost:8000/v1.');
  }
  return url;
}

export interface ProviderAddress {
  /** Without a provider, the address is any provider's. */
  provider?: Provider;
  url: string;
}

/** Reads the value of `flag`, written as `URL` or `PROVIDER=URL`. */
export function parseProviderAddress(text: string, flag: string): ProviderAddress {
  const [, name, url = text] = text.match(/^(\w+)=(.*)$/s) ?? [];
  parseApiBase(url);
  if (name === undefined || isProvider(name)) return { provider: name, url };
  throw new InputError(`${flag}: "${name}" is no provider. Choose one of ${PROVIDERS.join(', ')}.`);
}

/** The address that the settings give to a provider, if any. */
export function givenApiBase(provider: Provider, settings: ModelSettings): string | undefined {
  return settings.apiBases?.[provider] ?? settings.apiBase;
}

/** Without a user, password or query, where credentials may stand. */
export function publicAddress(url: URL): string {
  return url.origin + url.pathname.replace(/\/+$/, '');
}

export function isLoopback(url: URL): boolean {
  return /^(localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[::1\])$/.test(url.hostname);
}

/** The provider whose own service this is. */
export function ownerOf({ hostname }: URL): Provider | undefined {
  return PROVIDERS.find((provider) => {
    const base = HOSTED_API_BASES[provider];
    return base ? new URL(base).hostname === hostname : HOSTED_DOMAINS[provider]?.test(hostname);
  });
}

/** Stand-ins and proxies all speak chat; OpenAI's reasoning models need responses to keep their reasoning. */
export function openaiApiAt(url: URL | undefined, settings: ModelSettings): 'chat' | 'responses' {
  return settings.openaiApi ?? (!url || ownerOf(url) === 'openai' ? 'responses' : 'chat');
}
