import { InputError } from '../errors/index.js';
import type { ModelSettings } from './model-settings.js';
import type { Provider } from './providers.js';

export interface RunnerPreset {
  provider: Provider;
  settings: ModelSettings;
}

const PRESETS = new Map<string, RunnerPreset>([
  ['vllm', { provider: 'compatible', settings: {} }],
  ['vllm_qwen_3_5', { provider: 'compatible', settings: { topP: 0.95, presencePenalty: 1.5, topK: 20 } }],
  ['vllm_gemma_4', { provider: 'compatible', settings: { topP: 0.95, topK: 64 } }],
  ['vllm_antares', { provider: 'antares', settings: { frequencyPenalty: 0.3 } }],
]);

/** What a runner of VLoc Bench's harness stands for. */
export function runnerPreset(name: string): RunnerPreset {
  const preset = PRESETS.get(name);
  if (!preset)
    throw new InputError(`Runner "${name}" is unknown. Choose one of ${[...PRESETS.keys()].join(', ')}.`);
  return structuredClone(preset);
}
