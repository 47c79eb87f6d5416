import { InputError } from '../errors/index.js';
import type { SandboxChoice } from '../sandbox/index.js';
import type { AgentSpec } from './agent-spec.js';
import type { ToolAgent } from './episode.js';
import type { ModelSettings } from './model-settings.js';

/** For a model or an outside program. Keys are read here, and only the provider in use is loaded. */
export async function createToolAgent(
  spec: AgentSpec,
  settings: ModelSettings = {},
  sandbox: SandboxChoice = {},
): Promise<ToolAgent> {
  if (spec.type === 'model')
    return (await import('./models/model-agent.js')).createModelAgent(spec, settings);
  if (spec.type === 'command')
    return (await import('./mcp/command-agent.js')).createCommandAgent(spec, settings);
  if (spec.type === 'sandboxed')
    return (await import('./sandboxed/sandboxed-agent.js')).createSandboxedAgent(spec, settings, sandbox);
  throw new InputError(`Agent "${spec.text}" does not work through tools. Name a model or a command: agent.`);
}
