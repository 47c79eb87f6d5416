export { agentName, withoutName } from './agent-name.js';
export { agentPin } from './agent-pin.js';
export {
  type AgentSpec,
  parseAgentSpec,
  protocolFor,
  providersOf,
} from './agent-spec.js';
export { createToolAgent } from './create-tool-agent.js';
export * from './episode.js';
export { relayEpisode } from './mcp/relay-episode.js';
export { serveTools } from './mcp/serve-tools.js';
export { type ModelSettings, withModelDefaults } from './model-settings.js';
export { priceFileSchema, readPrices, requirePrices } from './prices.js';
export { PROVIDERS, type Provider } from './providers.js';
export { runnerPreset } from './runner-preset.js';
export * from './trace.js';
