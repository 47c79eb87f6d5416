import {
  givenApiBase,
  type ProviderAddress,
  parseApiBase,
  parseProviderAddress,
  publicAddress,
} from '../agents/api-base.js';
import { readEnvironment } from '../agents/environment.js';
import {
  type ModelSettings,
  type Provider,
  parseAgentSpec,
  providersOf,
  withoutName,
} from '../agents/index.js';
import { HOSTED_API_BASES } from '../agents/providers.js';
import type { SourceOptions } from '../cases/index.js';
import { InputError, SetupError } from '../errors/index.js';
import type { SandboxChoice } from '../sandbox/index.js';

/** What a worker's operator has allowed, and what only the operator decides. */
export interface WorkerPolicy {
  apiBases: ProviderAddress[];
  /** `sarif:` and `command:` specs, word for word. */
  agents: string[];
  /** Whether a repair task's set-up, or an audit's installing, may run. It has the network and the package clients' settings. */
  setup: boolean;
  sandbox: SandboxChoice;
  sources: SourceOptions;
}

export function parseAllowedAddress(text: string): ProviderAddress {
  return parseProviderAddress(text, '--allow-api-base');
}

/** Refuses agents that the operator has not allowed, and resolves to the model settings for the rest. */
export async function admitAgents(
  agents: readonly string[],
  model: ModelSettings,
  policy: WorkerPolicy,
): Promise<ModelSettings> {
  const apiBases: ModelSettings['apiBases'] = {};
  for (const spec of agents.map(parseAgentSpec)) {
    for (const provider of providersOf(spec)) apiBases[provider] = await addressFor(provider, model, policy);
    if ('command' in spec && !policy.agents.map(withoutName).includes(withoutName(spec.text))) {
      throw new SetupError(
        `the agent "${spec.text}" is a command that would run outside the sandbox. Allow it with --allow-agent, word for word.`,
      );
    }
  }
  return { ...model, apiBase: undefined, apiBases };
}

/** The run's address as the operator wrote it, with any login or query that only the worker knows. */
async function addressFor(provider: Provider, model: ModelSettings, policy: WorkerPolicy): Promise<string> {
  const own = (await readEnvironment()).of(provider);
  // The run is recorded as made at the maker's own address, so the worker's cannot stand in for it.
  const given = givenApiBase(provider, model) ?? HOSTED_API_BASES[provider];
  if (given === undefined)
    throw new SetupError(`the run names no address for ${provider}. Add --api-base to it.`);
  const wanted = publicAddress(parseApiBase(given));
  const allowed = [
    ...policy.apiBases.filter((each) => (each.provider ?? provider) === provider).map(({ url }) => url),
    own.apiBase ?? HOSTED_API_BASES[provider] ?? [],
  ].flat();
  const match = allowed.find((url) => publicAddress(parseApiBase(url)) === wanted);
  if (match !== undefined) return match;
  if (own.key === undefined) return wanted;
  throw new SetupError(
    `its ${provider} key may not go to ${wanted}. Allow that with --allow-api-base ${provider}=${wanted}.`,
  );
}

/** The worker chooses the back end. The image decides what programs a trial has, so it must be the run's. */
export function admitSandbox(asked: SandboxChoice | undefined, { sandbox }: WorkerPolicy): SandboxChoice {
  if (asked?.image === undefined || asked.image === sandbox.image) return sandbox;
  throw new SetupError(`the run needs the image ${asked.image}. Start the worker with that --image.`);
}

/** The coordinator's side: nothing that could be a credential may enter the queue. */
export function withoutSecrets(model: ModelSettings): ModelSettings {
  for (const text of [model.apiBase ?? [], Object.values(model.apiBases ?? {})].flat()) {
    const url = parseApiBase(text);
    if (!url.username && !url.password && !url.search && !url.hash) continue;
    throw new InputError(
      `An address with a login or a query cannot go through the queue. Give --api-base ${publicAddress(url)} here, ` +
        'and the whole address to each worker as --allow-api-base.',
    );
  }
  JSON.stringify(model.providerOptions, (name, value: unknown) => {
    if (!/api[_-]?key|authorization|password|secret/i.test(name)) return value;
    throw new InputError(
      `--provider-option: "${name}" looks like a credential, and cannot go through the queue.`,
    );
  });
  return model;
}
