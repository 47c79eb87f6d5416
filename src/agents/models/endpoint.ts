import { unescape as percentDecode } from 'node:querystring';
import { InputError, SetupError } from '../../errors/index.js';
import type { ModelSpec } from '../agent-spec.js';
import { givenApiBase, ownerOf, parseApiBase, publicAddress } from '../api-base.js';
import { type Environment, keyVariable } from '../environment.js';
import type { ModelSettings } from '../model-settings.js';
import { HOSTED_API_BASES } from '../providers.js';
import { createRedactor, type Redactor } from '../redact.js';

export interface Endpoint {
  /** Safe to show. A request's path is added to it. */
  address: string;
  query: string;
  /** The credentials, as this provider takes them. */
  headers: Record<string, string>;
  redact: Redactor;
}

export function resolveEndpoint(
  spec: ModelSpec,
  settings: ModelSettings,
  environment: Environment,
): Endpoint {
  const { provider } = spec;
  const { key, apiBase } = environment.of(provider);
  const base = givenApiBase(provider, settings) ?? apiBase ?? HOSTED_API_BASES[provider];
  if (!base) {
    throw new InputError(
      `${spec.text} needs its server's address. Add --api-base, such as http://localhost:8000/v1.`,
    );
  }
  const url = parseApiBase(base);
  const owner = ownerOf(url);
  if (owner && owner !== provider && provider in HOSTED_API_BASES) {
    throw new InputError(
      `${spec.text}: ${url.host} belongs to ${owner}, and gets no ${provider} key. Use ${owner}:MODEL.`,
    );
  }
  const variable = keyVariable(provider);
  if (owner && !key) {
    throw new SetupError(
      `${spec.text} needs a key. Set ${variable} in the environment or in a .env file here.`,
    );
  }
  if (key && /[^ -~]/.test(key)) {
    throw new SetupError(
      `${variable} holds a line break or a character that is not ASCII. Copy the key again.`,
    );
  }

  const headers: Record<string, string> = {};
  if (key && provider === 'anthropic') headers['x-api-key'] = key;
  else if (key) headers.authorization = `Bearer ${key}`;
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

  // Anthropic's own clients take the base without its version, so that is how gateways state it.
  const address = publicAddress(url);
  const needsVersion = provider === 'anthropic' ? !address.endsWith('/v1') : url.pathname === '/';
  return {
    address: needsVersion ? `${address}/v1` : address,
    query: url.search,
    headers,
    redact: createRedactor(secrets),
  };
}
