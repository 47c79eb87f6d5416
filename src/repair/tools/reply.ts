import type { ToolReply } from '../../agents/index.js';
import { TreeRefusal } from './working-tree.js';

const MAX_REPLY_CHARACTERS = 50_000;

/** As many lines as a reply has room for, and how many are left. */
export function fitLines(lines: readonly string[], advice: (shown: number) => string): string {
  let room = MAX_REPLY_CHARACTERS;
  const shown: string[] = [];
  for (const line of lines) {
    room -= line.length + 1;
    if (room < 0 && shown.length > 0) break;
    shown.push(line.slice(0, MAX_REPLY_CHARACTERS));
  }
  const left = lines.length - shown.length;
  return [...shown, ...(left > 0 ? [`[${left} more lines. ${advice(shown.length)}]`] : [])].join('\n');
}

/** A refusal goes to the agent. Any other failure is the harness's own. */
export function replying<Input>(
  work: (input: Input) => Promise<string>,
): (input: Input) => Promise<ToolReply> {
  return async (input) => {
    try {
      return { text: await work(input) };
    } catch (error) {
      if (error instanceof TreeRefusal) return { text: `Error: ${error.message}`, error: 'refused' };
      throw error;
    }
  };
}
