import { unescape as percentDecode } from 'node:querystring';
import { InputError, SetupError } from '../../errors/index.js';
import type { ModelSpec } from '../agent-spec.js';
import { givenApiBase, ownerOf, parseApiBase, publicAddress } from '../api-base.js';
import { type Environment, keyVariable } from '../environment.js';
import { DEFAULT_LIMITS, type ModelSettings } from '../model-settings.js';
import { HOSTED_API_BASES, isHosted, type Provider, SERVES_OTHER_APIS } from '../providers.js';
import { createRedactor, type Redactor } from '../redact.js';
import { awsSigner, type Signer } from './aws-signer.js';

export interface Endpoint {
  /** Safe to show. A request's path is added to it. */
  address: string;
  query: string;
  /** The credentials, as this provider takes them. */
  headers: Record<string, string>;
  /** For credentials that depend on the request. */
  sign?: Signer;
  /** How long the server may send nothing. */
  silenceSeconds: number;
  redact: Redactor;
}

/** The other providers take a key as a bearer token. */
const KEY_HEADERS: Partial<Record<Provider, string>> = {
  anthropic: 'x-api-key',
  google: 'x-goog-api-key',
  azure: 'api-key',
};
const ROOT_PATHS: Partial<Record<Provider, string>> = {
  google: '/v1beta',
  azure: '/openai/v1',
  bedrock: '',
  openrouter: '/api/v1',
};
const ADDRESS_ADVICE: Partial<Record<Provider, string>> = {
  azure: 'Set AZURE_RESOURCE_NAME beside the key, or add --api-base https://NAME.openai.azure.com',
  bedrock: 'Set AWS_REGION beside the key, or add --api-base https://bedrock-runtime.REGION.amazonaws.com',
};

export function resolveEndpoint(
  spec: ModelSpec,
  settings: ModelSettings,
  environment: Environment,
): Endpoint {
  const { provider } = spec;
  const { key, apiBase, signing, region } = environment.of(provider);
  const base = givenApiBase(provider, settings) ?? apiBase ?? HOSTED_API_BASES[provider];
  if (!base) {
    const advice = ADDRESS_ADVICE[provider] ?? 'Add --api-base, such as http://localhost:8000/v1';
    throw new InputError(`${spec.text} needs its server's address. ${advice}.`);
  }
  const url = parseApiBase(base);
  const owner = ownerOf(url);
  const isGuest = owner !== undefined && owner !== provider && SERVES_OTHER_APIS.includes(owner);
  if (owner && owner !== provider && !isGuest && isHosted(provider)) {
    throw new InputError(
      `${spec.text}: ${url.host} belongs to ${owner}, and gets no ${provider} key. Use ${owner}:MODEL.`,
    );
  }
  const variable = keyVariable(provider);
  if (owner && !isGuest && !key) {
    const others = provider === 'bedrock' ? ', or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY,' : '';
    throw new SetupError(
      `${spec.text} needs a key. Set ${variable}${others} in the environment or in a .env file here.`,
    );
  }
  if (key && /[^ -~]/.test(key)) {
    throw new SetupError(
      `${variable} holds a line break or a character that is not ASCII. Copy the key again.`,
    );
  }

  const headers: Record<string, string> = {};
  const keyHeader = KEY_HEADERS[provider];
  if (key && keyHeader) headers[keyHeader] = key;
  else if (key && !signing) headers.authorization = `Bearer ${key}`;
  const secrets = [...environment.keys];
  for (const [name, value] of url.searchParams) {
    if (/key|token|secret|sig|auth|pass|code/i.test(name)) secrets.push(value, encodeURIComponent(value));
  }
  if (url.username || url.password) {
    const login = Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString('base64');
    headers.authorization = `Basic ${login}`;
    const password = url.password || url.username;
    secrets.push(login, password, percentDecode(password));
  }

  return {
    address: publicAddress(url) + missingPath(provider, url),
    query: url.search,
    headers,
    sign: key && signing ? awsSigner({ ...signing, secretAccessKey: key }, url, region) : undefined,
    silenceSeconds: settings.requestTimeoutSeconds ?? DEFAULT_LIMITS.requestTimeoutSeconds,
    redact: createRedactor(secrets),
  };
}

/** Providers' own clients take the base without its version, so that is how portals and gateways state it. */
function missingPath(provider: Provider, url: URL): string {
  const path = url.pathname.replace(/\/+$/, '');
  if (provider === 'anthropic') return path.endsWith('/v1') ? '' : '/v1';
  if (provider === 'azure' && path.endsWith('/openai')) return '/v1';
  if (path) return '';
  return ROOT_PATHS[provider] ?? '/v1';
}
