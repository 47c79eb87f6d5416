import type { Command } from 'commander';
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
}

export function addLocatorOptions(command: Command): Command {
  return addSandboxOptions(addAgentOptions(command))
    .option('--threshold <0..1>', 'static answers "none" below this confidence', fraction)
    .option('--assist', "hand a model static's shortlist at the start")
    .option('--max-turns <n>', 'turns a trial (default: 20)', positiveInteger)
    .option('--max-commands <n>', 'terminal commands a trial (default: 15)', positiveInteger)
    .option('--command-timeout <seconds>', 'for one terminal command (default: 10)', positiveInteger)
    .option('--permissive', 'allow any program in the terminal; the tree stays read-only')
    .option('--system-prompt <file>', 'a system prompt in place of the shipped one');
}

export async function locatorsFrom(
  flags: LocatorFlags,
): Promise<{ agents: string[] } & Partial<LocatorSettings>> {
  const { readText } = await import('../../host/index.js');
  const { agents, model } = await agentsFrom(flags);
  const prompt = flags.systemPrompt === undefined ? undefined : await readText(flags.systemPrompt);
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
    systemPrompt: prompt?.replaceAll('\r\n', '\n'),
  };
}
