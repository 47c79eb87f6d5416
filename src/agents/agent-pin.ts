import { type AgentSpec, providersOf, type SandboxedSpec } from './agent-spec.js';
import { givenApiBase, isLoopback, openaiApiAt, parseApiBase, publicAddress } from './api-base.js';
import { type ModelSettings, samplingFields } from './model-settings.js';
import type { Provider } from './providers.js';
import { PROGRAMS } from './sandboxed/programs.js';
import { refuseKeyIn } from './secret-variables.js';

/** What an agent's results depend on. Retries, time limits and prices are not among it. Every run is planned through here. */
export function agentPin(spec: AgentSpec, settings: ModelSettings): Record<string, unknown> {
  if ('command' in spec) refuseKeyIn(spec.command);
  if (spec.type === 'sandboxed') return sandboxedPin(spec, settings);
  if (spec.type !== 'model') return { type: spec.type };
  const given = givenApiBase(spec.provider, settings);
  const url = given === undefined ? undefined : parseApiBase(given);
  const { providerOptions = {} } = settings;
  const pin = {
    type: spec.type,
    provider: spec.provider,
    model: spec.model,
    api_base: url && addressPin(url),
    openai_api: openaiApiPin(spec.provider, url, settings),
    ...samplingFields(settings),
    reasoning_effort: settings.reasoningEffort,
    tool_choice: settings.toolChoice ?? 'auto',
    provider_options:
      Object.keys(providerOptions).length > 0 ? withoutCredentials(providerOptions) : undefined,
  };
  return Object.fromEntries(Object.entries(pin).filter(([, value]) => value !== undefined && value !== null));
}

function openaiApiPin(provider: Provider, url: URL | undefined, settings: ModelSettings): string | undefined {
  if (provider === 'azure') return settings.openaiApi ?? 'responses';
  return provider === 'openai' ? openaiApiAt(url, settings) : undefined;
}

/** A coding agent makes its own requests, so sampling settings do not reach it. */
function sandboxedPin(spec: SandboxedSpec, settings: ModelSettings): Record<string, unknown> {
  if (!spec.program) refuseKeyIn(spec.script);
  const addresses = providersOf(spec).flatMap((provider) => {
    const given = givenApiBase(provider, settings);
    return given === undefined ? [] : [[provider, addressPin(parseApiBase(given))]];
  });
  const { type, program, model } = spec;
  const named = program && {
    program,
    version: PROGRAMS[program].version,
    model,
    reasoning_effort: settings.reasoningEffort,
  };
  return { type, ...named, api_bases: Object.fromEntries(addresses) };
}

/** A local server that comes back on another port can finish its run. */
function addressPin(url: URL): string {
  return isLoopback(url) ? 'local' : publicAddress(url);
}

/** Some gateways take a key in the request's body. */
function withoutCredentials(options: Record<string, unknown>): unknown {
  const credential = /api[_-]?key|authorization|password|secret/i;
  return JSON.parse(
    JSON.stringify(options, (name, value: unknown) => (credential.test(name) ? '[redacted]' : value)),
  );
}
