import { type ModelSettings, parseAgentSpec } from '../../agents/index.js';
import { probeModel } from '../../agents/probe-model.js';
import type { Check } from './diagnose.js';

/** An agent that has a model is tried with one request. */
export async function agentCheck(agent: string, settings: ModelSettings): Promise<Check> {
  const spec = parseAgentSpec(agent);
  const check = { name: spec.text, required: true };
  if (!('provider' in spec) || !spec.provider) {
    return { ...check, ok: true, detail: 'names no model, so no request was made' };
  }
  const { text, provider, model } = spec;
  return { ...check, ...(await probeModel({ type: 'model', text, provider, model }, settings)) };
}
