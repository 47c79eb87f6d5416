import { type Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_LIMITS, type ModelSettings, type Sampling } from '../../agents/model-settings.js';
import { InputError } from '../../errors/index.js';
import { choice, collect, fraction, nonNegativeNumber, numberThat, positiveInteger } from './values.js';

/** Commander turns a null from a parser into an empty string, so the word is kept until `agentsFrom`. */
type OrNone = number | 'none';

export interface AgentFlags
  extends Partial<Record<keyof Sampling, OrNone>>,
    Pick<ModelSettings, 'openaiApi' | 'reasoningEffort' | 'toolChoice' | 'retries'> {
  agent?: string[];
  model?: string[];
  apiBase?: string[];
  providerOption?: Record<string, unknown>;
  requestTimeout?: number;
  agentTimeout?: number;
  prices?: string;
  /** From the run options. */
  maxCost?: number;
}

export function addAgentOptions(command: Command): Command {
  const { requestTimeoutSeconds, retries, agentTimeoutSeconds } = DEFAULT_LIMITS;
  return command
    .option(
      '--agent <spec...>',
      'static, baseline:NAME, PROVIDER:MODEL, claude-code:MODEL, codex:MODEL, sandboxed:COMMAND, sarif:COMMAND or command:COMMAND; NAME=SPEC names one',
    )
    .option('--model <spec...>', 'the same as --agent')
    .optionsGroup('Model options:')
    .option(
      '--api-base <url>',
      "the model server's address; PROVIDER=URL for one provider of several",
      collect,
    )
    .addOption(
      choice('--openai-api <api>', 'default: responses at OpenAI and for azure:, chat elsewhere', [
        'chat',
        'responses',
      ]),
    )
    .addOption(sampling('--temperature <x>', 'sampling temperature', nonNegativeNumber))
    .addOption(sampling('--top-p <x>', 'nucleus sampling', fraction))
    .addOption(sampling('--top-k <n>', 'top-k sampling', integer))
    .addOption(sampling('--max-tokens <n>', 'the longest reply', positiveInteger))
    .addOption(sampling('--frequency-penalty <x>', 'frequency penalty', signedNumber))
    .addOption(sampling('--presence-penalty <x>', 'presence penalty', signedNumber))
    .addOption(sampling('--seed <n>', 'sampling seed', integer))
    .option('--reasoning-effort <level>', "in the provider's words, such as low or high")
    .addOption(
      choice('--tool-choice <mode>', 'required forces a tool call in each turn', ['auto', 'required']),
    )
    .option('--provider-option <name=json>', 'a further field of each request; repeatable', field)
    .option(
      '--request-timeout <seconds>',
      `how long a model may send nothing (default: ${requestTimeoutSeconds})`,
      seconds,
    )
    .option('--retries <n>', `further tries of a failed request (default: ${retries})`, count)
    .option(
      '--agent-timeout <seconds>',
      `for one trial of an outside program (default: ${agentTimeoutSeconds})`,
      seconds,
    )
    .option('--prices <file>', 'prices that add to or replace the shipped ones')
    .optionsGroup('');
}

/** The agents named, which may be none, and their settings. With --max-cost, an agent with no price is refused. */
export async function agentsFrom(flags: AgentFlags): Promise<{ agents: string[]; model: ModelSettings }> {
  const { agentName, parseAgentSpec, providersOf, readPrices, requirePrices, withModelDefaults } =
    await import('../../agents/index.js');
  const { resolveApiBases } = await import('../../agents/resolve-api-bases.js');
  const specs = [...(flags.agent ?? []), ...(flags.model ?? [])].map(parseAgentSpec);
  const providers = specs.flatMap(providersOf);
  const given: ModelSettings = {
    ...(await resolveApiBases(flags.apiBase ?? [], providers)),
    openaiApi: flags.openaiApi,
    temperature: orNull(flags.temperature),
    topP: orNull(flags.topP),
    topK: orNull(flags.topK),
    maxTokens: orNull(flags.maxTokens),
    frequencyPenalty: orNull(flags.frequencyPenalty),
    presencePenalty: orNull(flags.presencePenalty),
    seed: orNull(flags.seed),
    reasoningEffort: flags.reasoningEffort,
    toolChoice: flags.toolChoice,
    providerOptions: flags.providerOption,
    requestTimeoutSeconds: flags.requestTimeout,
    retries: flags.retries,
    agentTimeoutSeconds: flags.agentTimeout,
    prices: flags.prices === undefined ? undefined : await readPrices(flags.prices),
  };
  const agents = [...new Set(specs.map(({ text }) => text))];
  const repeated = agents.map(agentName).find((name, index, names) => names.indexOf(name) < index);
  if (repeated !== undefined)
    throw new InputError(`Two agents are named "${repeated}". Give each its own name.`);
  if (flags.maxCost !== undefined) requirePrices(agents, given);
  return { agents, model: withModelDefaults(given, {}) };
}

function sampling(flags: string, description: string, parse: (text: string) => number): Option {
  return new Option(flags, `${description}; none leaves it out`).argParser(
    (text): OrNone => (text === 'none' ? text : parse(text)),
  );
}

function orNull(value: OrNone | undefined): number | null | undefined {
  return value === 'none' ? null : value;
}

const signedNumber = numberThat(Number.isFinite, 'a number');
const integer = numberThat(Number.isSafeInteger, 'a whole number');
const count = numberThat((value) => Number.isSafeInteger(value) && value >= 0, 'a whole number of 0 or more');
const seconds = numberThat((value) => Number.isFinite(value) && value > 0, 'a number of seconds above 0');

/** `NAME=VALUE`, where the value is JSON or else a plain word. */
function field(text: string, earlier: Record<string, unknown> = {}): Record<string, unknown> {
  const [, name, value = ''] = text.match(/^([\w-]+)=(.*)$/s) ?? [];
  if (!name)
    throw new InvalidArgumentError('Write NAME=VALUE, such as min_p=0.05 or thinking={"type":"adaptive"}.');
  try {
    return { ...earlier, [name]: JSON.parse(value) };
  } catch {
    if (/^\s*[[{]/.test(value))
      throw new InvalidArgumentError('The value is not valid JSON; quote it for the shell.');
    return { ...earlier, [name]: value };
  }
}
