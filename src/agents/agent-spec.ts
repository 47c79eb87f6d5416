import { InputError } from '../errors/index.js';
import { splitAgentName } from './agent-name.js';
import { isProvider, PROVIDERS, type Provider } from './providers.js';
import { isProgramName, PROGRAM_NAMES, PROGRAMS, type ProgramName } from './sandboxed/programs.js';

export const BASELINES = ['largest', 'bm25', 'abstain', 'oracle'] as const;
export type BaselineName = (typeof BASELINES)[number];

export type ModelSpec = { type: 'model'; text: string; provider: Provider; model: string };
export type CommandSpec = { type: 'command'; text: string; command: string };

/** A coding agent with a shell of its own inside the sandbox: one that is known by name, or the user's script. */
export type SandboxedSpec = { type: 'sandboxed'; text: string } & (
  | { program: ProgramName; provider: Provider; model: string }
  | { program?: undefined; provider?: undefined; model?: undefined; script: string }
);

/** `text` is the spec as the user wrote it, with any `NAME=`. Results store it. */
export type AgentSpec =
  | { type: 'static'; text: string }
  | { type: 'baseline'; text: string; name: BaselineName }
  | { type: 'sarif'; text: string; command: string }
  | ModelSpec
  | CommandSpec
  | SandboxedSpec;

const FORMS = [
  'static',
  `baseline:${BASELINES.join('|')}`,
  ...PROVIDERS.map((provider) => `${provider}:MODEL`),
  ...PROGRAM_NAMES.map((program) => `${program}:MODEL`),
  'sandboxed:COMMAND',
  'sarif:COMMAND',
  'command:COMMAND',
].join(', ');

const SHORT_NAME = /^[\p{L}\p{N} ._+()-]{1,40}$/u;

/** Only the first colon separates, so a model id such as `qwen3:8b` or `org/name` stays whole. */
export function parseAgentSpec(written: string): AgentSpec {
  const text = written.trim();
  const { name: shortName, spec } = splitAgentName(text);
  const [kind = '', ...others] = spec.split(':');
  const rest = others.join(':').trim();
  const refusal = (cause: string): InputError => new InputError(`Agent "${text}": ${cause}.`);

  if (shortName !== undefined && !SHORT_NAME.test(shortName))
    throw refusal('the name before "=" must be 1 to 40 letters, digits, spaces or any of . _ + - ( )');
  if (spec === 'static') return { type: 'static', text };
  if (kind === 'baseline') {
    const name = BASELINES.find((baseline) => baseline === rest);
    if (!name) throw refusal(`no such baseline. Choose one of ${BASELINES.join(', ')}`);
    return { type: 'baseline', text, name };
  }
  if (kind === 'sarif' || kind === 'command' || kind === 'sandboxed') {
    if (!rest) throw refusal(`the command is missing. Write ${kind}:COMMAND`);
    return kind === 'sandboxed' ? { type: kind, text, script: rest } : { type: kind, text, command: rest };
  }
  if (isProgramName(kind)) {
    if (!rest) throw refusal(`the model id is missing. Write ${kind}:MODEL`);
    return { type: 'sandboxed', text, program: kind, provider: PROGRAMS[kind].provider, model: rest };
  }
  if (isProvider(kind)) {
    if (!rest) throw refusal(`the model id is missing. Write ${kind}:MODEL`);
    return { type: 'model', text, provider: kind, model: rest };
  }
  throw refusal(`unknown kind of agent. Write one of ${FORMS}`);
}

/** The providers whose keys an agent may spend. A user's script may speak to either kind of API. */
export function providersOf(spec: AgentSpec): Provider[] {
  if (spec.type === 'model') return [spec.provider];
  if (spec.type !== 'sandboxed') return [];
  return spec.provider ? [spec.provider] : ['anthropic', 'openai'];
}

/** A track's protocol as this agent meets it. An agent with its own shell is not ranked with those that have ours. */
export function protocolFor(agent: string, protocol: string): string {
  const [kind = ''] = splitAgentName(agent).spec.split(':');
  return kind === 'sandboxed' || isProgramName(kind) ? `${protocol}+sandboxed` : protocol;
}
