import type { Readable, Writable } from 'node:stream';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { packageVersion } from '../../host/index.js';
import type { Tool, ToolReply } from '../episode.js';
import { declareTool, type JsonObject } from '../toolbox.js';

export interface ToolService {
  tools: Tool[];
  instructions?: string;
  answer(name: string, input: JsonObject): Promise<ToolReply>;
}

/**
 * A client must assume that a tool with no annotations can destroy things and reach the outside world,
 * and `codex exec` then cancels the call, as nobody is there to approve it. Ours touch only the trial's own copy.
 */
const ANNOTATIONS = { destructiveHint: false, openWorldHint: false };

/**
 * Serves one MCP client on a pair of streams. The SDK's low-level server is used because its high-level
 * one answers an unknown tool or wrong arguments by itself, and those calls would escape the budget.
 */
export async function connectToolServer(
  service: ToolService,
  input: Readable,
  output: Writable,
): Promise<void> {
  const server = new Server(
    { name: 'vulntrial', version: packageVersion() },
    { capabilities: { tools: {} }, instructions: service.instructions },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: service.tools.map((tool) => ({ ...declareTool(tool), annotations: ANNOTATIONS })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const { text, error } = await service.answer(params.name, params.arguments ?? {});
    return { content: [{ type: 'text', text }], isError: error !== undefined };
  });
  await server.connect(new StdioServerTransport(input, output));
}
