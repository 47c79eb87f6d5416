import { finished } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { errorMessage } from '../../errors/index.js';
import type { Tool, ToolReply } from '../episode.js';
import { callTool, type JsonObject } from '../toolbox.js';

/** An MCP server on stdin and stdout, with no budget. Calls run one at a time. Resolves when the client has left. */
export async function serveTools(tools: Tool[], options: { instructions?: string } = {}): Promise<void> {
  const { connectToolServer } = await import('./tool-server.js');
  const { default: pLimit } = await import('p-limit');
  const inTurn = pLimit(1);
  const answer = (name: string, input: JsonObject): Promise<ToolReply> =>
    inTurn(() => callTool(tools, { id: '', name, input })).catch((error: unknown) => ({
      error: 'failed',
      text: `Error: ${errorMessage(error)}`,
    }));
  await connectToolServer({ tools, ...options, answer }, process.stdin, process.stdout);
  await finished(process.stdin, { writable: false });
  // The last requests may still be on their way to the queue.
  await setImmediate();
  await inTurn(() => {});
}
