import { onTestFinished } from 'vitest';
import { z } from 'zod';
import {
  createToolAgent,
  defineTool,
  type Episode,
  type EpisodeContext,
  type ModelSettings,
  parseAgentSpec,
  type TraceEvent,
} from '../index.js';
import { type ModelScript, startModelServer } from './model-server.js';
import type { Wire } from './wire-replies.js';

export interface Route {
  name: string;
  spec: string;
  wire: Wire;
  settings?: ModelSettings;
}

/** Every way from a spec to a wire format. */
export const ROUTES: Route[] = [
  { name: 'openai chat', spec: 'openai:gpt-4.1', wire: 'chat' },
  { name: 'openai stand-in', spec: 'openai:scripted', wire: 'chat' },
  {
    name: 'openai responses',
    spec: 'openai:gpt-4.1',
    wire: 'responses',
    settings: { openaiApi: 'responses' },
  },
  { name: 'anthropic', spec: 'anthropic:claude-haiku-4-5', wire: 'messages' },
  { name: 'poolside', spec: 'poolside:laguna-m.1', wire: 'chat' },
  { name: 'compatible', spec: 'compatible:org/model:8b', wire: 'chat' },
  { name: 'antares', spec: 'antares:antares-1b', wire: 'completions' },
];

export const echo = (text: string, id?: string) => ({ name: 'echo', arguments: { text }, id });
export const SUBMIT = { calls: [{ name: 'submit' }] };

/** An episode with two tools, and a context that keeps all that happens. */
export function stage(changes: Partial<Episode> = {}) {
  const seen = {
    echoed: [] as string[],
    events: [] as TraceEvent[],
    notices: [] as string[],
    gate: [] as unknown[],
  };
  const episode: Episode = {
    system: 'Be brief.',
    user: 'Find it.',
    maxTurns: 5,
    tools: [
      defineTool({
        name: 'echo',
        description: 'Repeats a text.',
        schema: z.object({ text: z.string(), times: z.int().default(1) }),
        run({ text, times }) {
          seen.echoed.push(text);
          return { text: `echo ${text.repeat(times)}` };
        },
      }),
      defineTool({
        name: 'submit',
        description: 'Ends.',
        schema: z.object({}),
        run: () => ({ text: 'Taken.', ends: true }),
      }),
    ],
    ...changes,
  };
  const stopper = new AbortController();
  const context: EpisodeContext = {
    signal: stopper.signal,
    record: (event) => seen.events.push(event),
    notify: (message) => seen.notices.push(message),
    gate: {
      async enter(provider) {
        seen.gate.push(provider);
        return () => seen.gate.push('release');
      },
      async charge(usd) {
        seen.gate.push(usd);
      },
    },
  };
  const eventsOf = <Type extends TraceEvent['type']>(type: Type) =>
    seen.events.filter((event): event is Extract<TraceEvent, { type: Type }> => event.type === type);
  return { ...seen, episode, context, stopper, eventsOf };
}

/** A model behind a scripted server, ready to `run`. */
export async function play(
  route: Pick<Route, 'spec' | 'settings'>,
  script: ModelScript,
  settings: ModelSettings = {},
  changes: Partial<Episode> = {},
) {
  const server = await startModelServer(script);
  onTestFinished(() => server.close());
  const staged = stage(changes);
  const run = async (later: ModelSettings = {}) => {
    const all = { apiBase: server.url, ...route.settings, ...settings, ...later };
    return (await createToolAgent(parseAgentSpec(route.spec), all)).run(staged.episode, staged.context);
  };
  return { ...staged, server, requests: server.requests, run };
}
