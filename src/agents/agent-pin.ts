import type { AgentSpec } from './agent-spec.js';
import { givenApiBase, isLoopback, openaiApiAt, parseApiBase, publicAddress } from './api-base.js';
import { type ModelSettings, samplingFields } from './model-settings.js';
import { refuseKeyIn } from './secret-variables.js';

/** What an agent's results depend on. Retries, time limits and prices are not among it. Every run is planned through here. */
export function agentPin(spec: AgentSpec, settings: ModelSettings): Record<string, unknown> {
  if ('command' in spec) refuseKeyIn(spec.command);
  if (spec.type !== 'model') return { type: spec.type };
  const given = givenApiBase(spec.provider, settings);
  const url = given === undefined ? undefined : parseApiBase(given);
  const { providerOptions = {} } = settings;
  const pin = {
    type: spec.type,
    provider: spec.provider,
    model: spec.model,
    // A local server that comes back on another port can finish its run.
    api_base: url && (isLoopback(url) ? 'local' : publicAddress(url)),
    openai_api: spec.provider === 'openai' ? openaiApiAt(url, settings) : undefined,
    ...samplingFields(settings),
    reasoning_effort: settings.reasoningEffort,
    tool_choice: settings.toolChoice ?? 'auto',
    provider_options:
      Object.keys(providerOptions).length > 0 ? withoutCredentials(providerOptions) : undefined,
  };
  return Object.fromEntries(Object.entries(pin).filter(([, value]) => value !== undefined && value !== null));
}

/** Some gateways take a key in the request's body. */
function withoutCredentials(options: Record<string, unknown>): unknown {
  const credential = /api[_-]?key|authorization|password|secret/i;
  return JSON.parse(
    JSON.stringify(options, (name, value: unknown) => (credential.test(name) ? '[redacted]' : value)),
  );
}
