import { InputError } from '../errors/index.js';
import { isProvider, PROVIDERS, type Provider } from './providers.js';

export const BASELINES = ['largest', 'bm25', 'abstain', 'oracle'] as const;
export type BaselineName = (typeof BASELINES)[number];

export type ModelSpec = { type: 'model'; text: string; provider: Provider; model: string };
export type CommandSpec = { type: 'command'; text: string; command: string };

/** `text` is the spec as the user wrote it, and the agent's name in results. */
export type AgentSpec =
  | { type: 'static'; text: string }
  | { type: 'baseline'; text: string; name: BaselineName }
  | { type: 'sarif'; text: string; command: string }
  | ModelSpec
  | CommandSpec;

const FORMS = [
  'static',
  `baseline:${BASELINES.join('|')}`,
  ...PROVIDERS.map((provider) => `${provider}:MODEL`),
  'sarif:COMMAND',
  'command:COMMAND',
].join(', ');

/** Only the first colon separates, so a model id such as `qwen3:8b` or `org/name` stays whole. */
export function parseAgentSpec(written: string): AgentSpec {
  const text = written.trim();
  if (text === 'static') return { type: 'static', text };
  const [kind = '', ...others] = text.split(':');
  const rest = others.join(':').trim();
  const refusal = (cause: string): InputError => new InputError(`Agent "${text}": ${cause}.`);

  if (kind === 'baseline') {
    const name = BASELINES.find((baseline) => baseline === rest);
    if (!name) throw refusal(`no such baseline. Choose one of ${BASELINES.join(', ')}`);
    return { type: 'baseline', text, name };
  }
  if (kind === 'sarif' || kind === 'command') {
    if (!rest) throw refusal(`the command is missing. Write ${kind}:COMMAND`);
    return { type: kind, text, command: rest };
  }
  if (isProvider(kind)) {
    if (!rest) throw refusal(`the model id is missing. Write ${kind}:MODEL`);
    return { type: 'model', text, provider: kind, model: rest };
  }
  throw refusal(`unknown kind of agent. Write one of ${FORMS}`);
}
