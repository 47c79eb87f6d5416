import { InputError } from '../errors/index.js';
import { isLoopback, parseApiBase, parseProviderAddress } from './api-base.js';
import { readEnvironment } from './environment.js';
import type { ModelSettings } from './model-settings.js';
import { isHosted, type Provider } from './providers.js';

type ApiBases = Pick<ModelSettings, 'apiBase' | 'apiBases'>;

/**
 * Reads addresses written as `URL` or `PROVIDER=URL`. Those of the environment join them here,
 * so that they are recorded with the run.
 */
export async function resolveApiBases(written: string[], providers: Provider[]): Promise<ApiBases> {
  const apiBases: ApiBases['apiBases'] = {};
  let apiBase: string | undefined;
  for (const text of written) {
    const { provider, url } = parseProviderAddress(text, '--api-base');
    if (provider) apiBases[provider] = url;
    else apiBase = url;
  }

  const others = [...new Set(providers)].filter((provider) => !apiBases[provider]);
  if (apiBase) checkSharing(others, apiBase);
  else if (others.length > 0) {
    const environment = await readEnvironment();
    for (const provider of others) {
      const url = environment.of(provider).apiBase;
      if (url) apiBases[provider] = url;
    }
  }
  return { apiBase, apiBases: Object.keys(apiBases).length > 0 ? apiBases : undefined };
}

/** One address for several providers would hand one's key to another's server, unless it is a local gateway. */
function checkSharing(providers: Provider[], apiBase: string): void {
  const hosted = providers.filter(isHosted);
  if (providers.length < 2 || hosted.length === 0) return;
  if (hosted.length === providers.length && isLoopback(parseApiBase(apiBase))) return;
  throw new InputError(
    `--api-base would send the keys of ${providers.join(' and ')} to one server. ` +
      'Say whose it is with --api-base PROVIDER=URL, which can be repeated.',
  );
}
