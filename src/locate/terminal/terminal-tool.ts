import { z } from 'zod';
import { defineTool, type Tool, type ToolReply } from '../../agents/index.js';
import type { ExecResult, Sandbox } from '../../sandbox/index.js';
import type { LocatorSettings } from '../settings.js';
import type { ToolTexts } from '../tool-texts.js';
import { PROGRAMS } from './allowed-programs.js';
import { checkCommand } from './check-command.js';
import { upstreamCheck } from './upstream-check.js';

const DEFAULT_CHARS = 2000;
const MAX_CHARS = 200_000;
/** Linux takes 128 KiB an argument, and a character can be three bytes. */
const MAX_COMMAND_CHARS = 32_000;

type TerminalSettings = Pick<
  LocatorSettings,
  'protocol' | 'permissive' | 'maxCommands' | 'commandTimeoutSeconds'
>;

/** `commands` takes each command that was charged, refused ones too. */
export function terminalTool(
  sandbox: Pick<Sandbox, 'exec'>,
  settings: TerminalSettings,
  { commands, signal, texts }: { commands: string[]; signal: AbortSignal; texts: ToolTexts },
): Tool {
  const check = settings.protocol === 'upstream' ? upstreamCheck : checkCommand;

  async function answer(command: string, maxChars: number): Promise<ToolReply> {
    const refusal = unrunnable(command) ?? (settings.permissive ? undefined : check(command));
    if (refusal) return { text: `Refused: ${refusal}`, error: 'refused' };
    const result = await sandbox.exec({
      command: ['bash', '-c', command],
      timeoutMs: settings.commandTimeoutSeconds * 1000,
      maxOutputBytes: 4 * MAX_CHARS,
      signal,
    });
    return replyTo(result, maxChars, settings.commandTimeoutSeconds);
  }

  return defineTool({
    name: 'terminal',
    description: texts.terminal,
    schema: z.object({
      command: z.string().describe(texts.command),
      max_chars: z.coerce.number().optional().describe(texts.max_chars),
    }),
    async run({ command, max_chars: asked = 0 }) {
      if (commands.length >= settings.maxCommands) {
        return { text: texts.no_commands_left, error: 'budget' };
      }
      const remaining = settings.maxCommands - commands.push(command);
      const reply = await answer(
        command,
        asked >= 1 ? Math.min(Math.floor(asked), MAX_CHARS) : DEFAULT_CHARS,
      );
      return { ...reply, text: `${reply.text}\n[${remaining} tool-calls remaining]` };
    },
  });
}

function unrunnable(command: string): string | undefined {
  if (command.includes('\0')) return 'a command cannot hold a NUL character';
  return command.length > MAX_COMMAND_CHARS
    ? `a command may have ${MAX_COMMAND_CHARS} characters at most`
    : undefined;
}

function replyTo(result: ExecResult, maxChars: number, timeoutSeconds: number): ToolReply {
  const { stdout, stderr, exitCode, limit, truncated } = result;
  const output = [stdout, stderr]
    .map((stream) => stream.replace(/\n$/, ''))
    .filter(Boolean)
    .join('\n');
  // A cut between the halves of a surrogate pair would give text that providers reject.
  const head = output.slice(0, maxChars).replace(/[\ud800-\udbff]$/, '');
  const lines = [head.trim() === '' ? '(no output)' : head];
  if (head.length < output.length) {
    lines.push(
      `[output cut: ${head.length} of ${truncated ? 'over ' : ''}${output.length} characters shown]`,
    );
  }
  if (limit === 'time')
    return { text: [...lines, `[timed out after ${timeoutSeconds} s]`].join('\n'), error: 'timeout' };
  if (limit !== undefined && limit !== 'output') lines.push(`[ended by the limit on ${limit}]`);
  // grep and diff exit with 1 to say "no match" and "differs".
  const failed = exitCode !== 0 && limit !== 'output' && (stderr !== '' || limit !== undefined);
  return { text: lines.join('\n'), ...(failed && { error: 'failed' }) };
}

/** How often each program began a command. A leading `cd` is passed over. */
export function commandMix(commands: readonly string[]): Record<string, number> {
  const mix: Record<string, number> = {};
  for (const command of commands) {
    const first = command.replace(/^\s*cd\s[^;&]*(&&|;)/, '').match(/[^\s|;&()]+/)?.[0] ?? '';
    const program = PROGRAMS.includes(first) ? first : 'other';
    mix[program] = (mix[program] ?? 0) + 1;
  }
  return mix;
}
