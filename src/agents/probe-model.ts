import { z } from 'zod';
import { errorMessage } from '../errors/index.js';
import type { ModelSpec } from './agent-spec.js';
import { createToolAgent } from './create-tool-agent.js';
import { defineTool, type Episode, type EpisodeContext, type EpisodeResult } from './episode.js';
import { type ModelSettings, withModelDefaults } from './model-settings.js';
import { addUsage, NO_USAGE, type TraceEvent } from './trace.js';

const PING: Episode = {
  system: 'Answer only by calling a tool.',
  user: 'Call ping with the text "hello".',
  maxTurns: 1,
  tools: [
    defineTool({
      name: 'ping',
      description: 'Confirms that tool calls arrive.',
      schema: z.object({ text: z.string() }),
      run: () => ({ text: 'pong', ends: true }),
    }),
  ],
};

/** The limit leaves room for some thinking before the call. */
const PROBE_DEFAULTS: ModelSettings = { retries: 0, requestTimeoutSeconds: 60, maxTokens: 4096 };

/** Asks a model for one tool call, by the same path as a trial's request, and says how that went. */
export async function probeModel(
  spec: ModelSpec,
  settings: ModelSettings,
): Promise<{ ok: boolean; detail: string }> {
  const events: TraceEvent[] = [];
  const context: EpisodeContext = {
    signal: new AbortController().signal,
    record: (event) => events.push(event),
    notify() {},
    gate: { enter: async () => () => {}, async charge() {} },
  };
  try {
    const agent = await createToolAgent(spec, withModelDefaults(settings, PROBE_DEFAULTS));
    const result = await agent.run(PING, context);
    const notes = events.flatMap((event) => (event.type === 'note' ? event.text : []));
    return { ok: result.stop === 'finished', detail: [describe(result, events), ...notes].join('; ') };
  } catch (error) {
    return { ok: false, detail: errorMessage(error) };
  }
}

function describe({ stop, agentMs }: EpisodeResult, events: TraceEvent[]): string {
  if (stop === 'refused') return 'it declined a harmless request';
  if (stop !== 'finished') {
    const mistake = events.find((event) => event.type === 'tool');
    if (mistake) return `it made a wrong tool call (${mistake.text})`;
    return 'it answered in prose, with no tool call. Check that the model and the server support tools, or add --tool-choice required';
  }
  const usage = events.flatMap((event) => ('usage' in event && event.usage) || []).reduce(addUsage, NO_USAGE);
  const called = `called the tool in ${(agentMs / 1000).toFixed(1)} s`;
  if (usage.input_tokens === 0) return `${called}, but the server counted no tokens`;
  const cost =
    usage.cost_usd === null
      ? 'it has no price, so --max-cost needs --prices'
      : `$${usage.cost_usd.toFixed(4)}`;
  return `${called}, with ${usage.input_tokens} tokens in and ${usage.output_tokens} out; ${cost}`;
}
