export const PROVIDERS = [
  'openai',
  'anthropic',
  'google',
  'azure',
  'bedrock',
  'openrouter',
  'poolside',
  'compatible',
  'antares',
] as const;
export type Provider = (typeof PROVIDERS)[number];

/** The services that have one address for all their users. */
export const HOSTED_API_BASES: Partial<Record<Provider, string>> = {
  openai: 'https://api.openai.com/v1',
  anthropic: 'https://api.anthropic.com/v1',
  google: 'https://generativelanguage.googleapis.com/v1beta',
  openrouter: 'https://openrouter.ai/api/v1',
  poolside: 'https://inference.poolside.ai/v1',
};

/** The hosts of the services whose address depends on the account or the region. */
export const HOSTED_DOMAINS: Partial<Record<Provider, RegExp>> = {
  azure: /\.(openai|cognitiveservices|services\.ai)\.azure\.com$/,
  bedrock: /(^|\.)bedrock-runtime(-fips)?\.(?<region>[a-z\d-]+)\.(vpce\.)?amazonaws\.com$/,
};

/** These also speak other providers' APIs, so `openai:MODEL` at their address is no mistake. */
export const SERVES_OTHER_APIS: readonly Provider[] = ['google', 'azure', 'bedrock', 'openrouter'];

export function isProvider(name: string): name is Provider {
  return (PROVIDERS as readonly string[]).includes(name);
}

/** The other providers are servers that the user runs. */
export function isHosted(provider: Provider): boolean {
  return provider in HOSTED_API_BASES || provider in HOSTED_DOMAINS;
}
