import { type ModelSettings, parseAgentSpec } from '../../agents/index.js';
import { probeModel } from '../../agents/probe-model.js';
import { diagnoseSandboxedAgent } from '../../agents/sandboxed/diagnose.js';
import type { Check } from './diagnose.js';

/** An agent that has a model is tried with one request, and a coding agent's program is looked for. */
export async function agentCheck(agent: string, settings: ModelSettings): Promise<Check> {
  const spec = parseAgentSpec(agent);
  const check = { name: spec.text, required: true };
  const program = spec.type === 'sandboxed' ? diagnoseSandboxedAgent(spec) : undefined;
  if (!('provider' in spec) || !spec.provider) {
    return { ...check, ...(program ?? { ok: true, detail: 'names no model, so no request was made' }) };
  }
  const { text, provider, model } = spec;
  const probe = await probeModel({ type: 'model', text, provider, model }, settings);
  if (!program) return { ...check, ...probe };
  return { ...check, ...probe, ok: program.ok && probe.ok, detail: `${program.detail}; ${probe.detail}` };
}
