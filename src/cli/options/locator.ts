import type { Command } from 'commander';
import { InputError } from '../../errors/index.js';
import type { LocatorSettings } from '../../locate/index.js';
import { type AgentFlags, addAgentOptions, agentsFrom } from './agent.js';
import { addSandboxOptions, type SandboxFlags, sandboxChoiceFrom } from './sandbox.js';
import { fraction, positiveInteger } from './values.js';

/** What `locate` and `scan` share. */
export interface LocatorFlags extends AgentFlags, SandboxFlags {
  threshold?: number;
  assist?: boolean;
  maxTurns?: number;
  maxCommands?: number;
  commandTimeout?: number;
  permissive?: boolean;
  systemPrompt?: string;
  userPrompt?: string;
  toolTexts?: string;
}

export function addLocatorOptions(command: Command): Command {
  return addSandboxOptions(addAgentOptions(command))
    .option('--threshold <0..1>', 'static answers "none" below this confidence', fraction)
    .option('--assist', "hand a model static's shortlist at the start")
    .option('--max-turns <n>', 'turns a trial (default: 20)', positiveInteger)
    .option('--max-commands <n>', 'terminal commands a trial (default: 15)', positiveInteger)
    .option('--command-timeout <seconds>', 'for one terminal command (default: 10)', positiveInteger)
    .option('--permissive', 'allow any program in the terminal; the tree stays read-only')
    .option('--system-prompt <file>', 'a system prompt in place of the shipped one')
    .option('--user-prompt <file>', 'a user prompt in place of the shipped one, with {weaknesses} in it')
    .option('--tool-texts <file>', "JSON with texts in place of the tools' shipped descriptions");
}

export async function locatorsFrom(
  flags: LocatorFlags,
): Promise<{ agents: string[] } & Partial<LocatorSettings>> {
  const { readToolTexts } = await import('../../locate/tool-texts.js');
  const { agents, model } = await agentsFrom(flags);
  return {
    agents: agents.length > 0 ? agents : ['static'],
    model,
    sandbox: sandboxChoiceFrom(flags),
    threshold: flags.threshold,
    assist: flags.assist,
    maxTurns: flags.maxTurns,
    maxCommands: flags.maxCommands,
    commandTimeoutSeconds: flags.commandTimeout,
    permissive: flags.permissive,
    systemPrompt: await readPrompt(flags.systemPrompt),
    userPrompt: await readPrompt(flags.userPrompt, '{weaknesses}'),
    toolTexts: flags.toolTexts === undefined ? undefined : await readToolTexts(flags.toolTexts),
  };
}

async function readPrompt(file: string | undefined, placeholder: string = ''): Promise<string | undefined> {
  if (file === undefined) return undefined;
  const { readText } = await import('../../host/index.js');
  const prompt = (await readText(file)).replaceAll('\r\n', '\n');
  if (!prompt.includes(placeholder))
    throw new InputError(
      `${file}: add ${placeholder} to this prompt, or the model cannot know what to look for.`,
    );
  return prompt;
}
