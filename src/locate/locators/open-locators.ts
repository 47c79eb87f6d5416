import { type AgentSpec, agentPin, createToolAgent, parseAgentSpec } from '../../agents/index.js';
import { InputError, SetupError } from '../../errors/index.js';
import { canonicalJson, findProgram, memoizer, sha256 } from '../../host/index.js';
import { DEFAULT_THRESHOLD, openRanker, type Ranker, rankerVersion } from '../../ranker/index.js';
import { runsImages, selectBackend } from '../../sandbox/index.js';
import type { LocatorSettings } from '../settings.js';
import { baselineLocator } from './baselines.js';
import type { Locator } from './locator.js';
import { promptsFor } from './prompts.js';
import { staticLocator } from './static-locator.js';

export interface Locators {
  get(agent: string): Promise<Locator>;
  close(): Promise<void>;
}

/** Each agent is set up on first use, so one that needs no sandbox or key runs without. */
export function openLocators(settings: LocatorSettings): Locators {
  const locators = memoizer<Locator>();
  const opened: Locator[] = [];
  let ranker: Ranker | undefined;
  const ranking = (): Locator => {
    ranker ??= openRanker();
    return staticLocator(ranker, settings.threshold);
  };

  async function create(spec: AgentSpec): Promise<Locator> {
    if (spec.type === 'static') return ranking();
    if (spec.type === 'baseline') {
      if (spec.name === 'oracle')
        throw new InputError('baseline:oracle needs the labels of a case. Choose another agent.');
      return baselineLocator(spec.name);
    }
    if (spec.type === 'sarif') {
      const { sarifLocator } = await import('./sarif-locator.js');
      return sarifLocator(spec.command, {
        byCwe: settings.sarifByCwe,
        timeoutSeconds: settings.model.agentTimeoutSeconds,
      });
    }
    const { toolLocator } = await import('./tool-locator.js');
    const agent = await createToolAgent(spec, settings.model, settings.sandbox);
    const backend = await selectBackend(settings.sandbox);
    // Without it a model would lose its budget to "command not found", and score lower for it.
    if (!runsImages(backend.name) && !findProgram('rg')) {
      throw new SetupError(
        'The terminal needs ripgrep (rg). Install it, for instance with `apt-get install ripgrep`.',
      );
    }
    const locator = toolLocator({
      agent,
      backend,
      settings,
      assistant: settings.assist ? ranking() : undefined,
    });
    opened.push(locator);
    return locator;
  }

  return {
    get: (agent) => locators(agent, () => create(parseAgentSpec(agent))),
    async close() {
      await Promise.all([ranker?.close(), ...opened.map((locator) => locator.close?.())]);
    },
  };
}

export function usesTools({ type }: AgentSpec): boolean {
  return type === 'model' || type === 'command' || type === 'sandboxed';
}

/** What an agent's answers depend on. */
export function locatorPin(spec: AgentSpec, settings: LocatorSettings): Record<string, unknown> {
  const pin = agentPin(spec, settings.model);
  if (spec.type === 'static')
    return { ...pin, ranker: rankerVersion(), threshold: settings.threshold ?? DEFAULT_THRESHOLD };
  if (spec.type === 'sarif') return { ...pin, by_cwe: settings.sarifByCwe };
  if (!usesTools(spec)) return pin;
  const sandboxed = spec.type === 'sandboxed';
  const terminal = {
    max_commands: settings.maxCommands,
    command_timeout_s: settings.commandTimeoutSeconds,
    permissive: settings.permissive,
  };
  return {
    ...pin,
    max_turns: settings.maxTurns,
    ...(!sandboxed && terminal),
    assist: settings.assist && rankerVersion(),
    system_prompt_sha256: sha256(promptsFor(settings, { sandboxed }).system),
    user_prompt_sha256: settings.userPrompt && sha256(settings.userPrompt),
    tool_texts_sha256: settings.toolTexts && sha256(canonicalJson(settings.toolTexts)),
  };
}
