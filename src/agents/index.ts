export { agentPin } from './agent-pin.js';
export {
  type AgentSpec,
  BASELINES,
  type BaselineName,
  type CommandSpec,
  type ModelSpec,
  parseAgentSpec,
} from './agent-spec.js';
export { createToolAgent } from './create-tool-agent.js';
export * from './episode.js';
export { relayEpisode } from './mcp/relay-episode.js';
export { serveTools } from './mcp/serve-tools.js';
export { type ModelSettings, withModelDefaults } from './model-settings.js';
export { type Price, type Prices, priceFileSchema, readPrices, requirePrices } from './prices.js';
export { PROVIDERS, type Provider } from './providers.js';
export { RUNNERS, type RunnerPreset, runnerPreset } from './runner-preset.js';
export * from './trace.js';
