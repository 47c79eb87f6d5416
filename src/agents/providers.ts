export const PROVIDERS = ['openai', 'anthropic', 'poolside', 'compatible', 'antares'] as const;
export type Provider = (typeof PROVIDERS)[number];

/** The makers' own endpoints. The other providers are servers that the user runs. */
export const HOSTED_API_BASES: Partial<Record<Provider, string>> = {
  openai: 'https://api.openai.com/v1',
  anthropic: 'https://api.anthropic.com/v1',
  poolside: 'https://inference.poolside.ai/v1',
};

export function isProvider(name: string): name is Provider {
  return (PROVIDERS as readonly string[]).includes(name);
}
