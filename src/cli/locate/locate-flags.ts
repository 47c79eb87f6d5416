import { runnerPreset } from '../../agents/index.js';
import { InputError } from '../../errors/index.js';
import type { LocateOptions } from '../../locate/index.js';
import type { VlocConfig } from '../../locate/upstream/config.js';
import { runsImages } from '../../sandbox/backends.js';
import type { CaseFlags } from '../cases/choose-cases.js';
import type { LocatorFlags } from '../options/locator.js';
import type { RunFlags } from '../options/run.js';

type Shared = Pick<
  LocateOptions,
  'closedBook' | 'granularity' | 'repeats' | 'protocol' | 'labels' | 'sarifByCwe'
>;

export interface LocateFlags extends CaseFlags, LocatorFlags, RunFlags, Shared {
  out?: string;
  phases?: 'a' | 'b' | 'ab';
  config?: string;
  modelName?: string;
  runner?: string;
  outputDir?: string;
}

/** Turns upstream's flags and config into ours. Flags go before the config, and both before a runner's preset. */
export function withUpstreamSettings(flags: LocateFlags, config: VlocConfig): LocateFlags {
  const { model, agent, sandbox, data } = config;
  const named = [...(flags.agent ?? []), ...(flags.model ?? [])];
  const modelName = flags.modelName ?? (named.length === 0 ? model.name : undefined);
  if (flags.runner !== undefined && modelName === undefined)
    throw new InputError('--runner needs --model-name.');
  const preset = modelName === undefined ? undefined : runnerPreset(flags.runner ?? model.runner ?? 'vllm');
  const { topP, topK, presencePenalty, frequencyPenalty } = preset?.settings ?? {};
  // Upstream reads the config's penalty only in its Antares runner.
  const usesAntares = preset
    ? preset.provider === 'antares'
    : named.every((name) => name.startsWith('antares:'));
  const penalty = usesAntares ? (agent.frequency_penalty ?? frequencyPenalty) : undefined;
  return {
    topP: topP ?? undefined,
    topK: topK ?? undefined,
    presencePenalty: presencePenalty ?? undefined,
    frequencyPenalty: penalty ?? undefined,
    apiBase: model.api_base === undefined ? undefined : [model.api_base],
    temperature: agent.temperature,
    maxTokens: agent.max_tokens,
    maxTurns: agent.max_turns,
    maxCommands: agent.max_terminal_calls,
    commandTimeout: sandbox.command_timeout,
    // Upstream's image is of use only to someone who asks for a container.
    image: flags.sandbox && runsImages(flags.sandbox) ? sandbox.image : undefined,
    phases: config.eval.phases,
    workers: config.eval.workers,
    cases: data.manifest,
    zips: data.zips_dir,
    out: flags.outputDir,
    ...flags,
    agent: preset ? [...(flags.agent ?? []), `${preset.provider}:${modelName}`] : flags.agent,
  };
}
