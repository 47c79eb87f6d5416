// An outside agent for tests, on the official MCP client. Its argument is a JSON list of [tool, arguments].
import { readdirSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const { mcpServers } = JSON.parse(readFileSync(process.env.VULNTRIAL_MCP_CONFIG, 'utf8'));
const client = new Client({ name: 'test-agent', version: '1' });
await client.connect(new StdioClientTransport(mcpServers.vulntrial));
const seen = {
  folder: process.cwd(),
  files: readdirSync('.'),
  prompts: [
    await text(process.stdin),
    readFileSync(process.env.VULNTRIAL_PROMPT_FILE, 'utf8'),
    client.getInstructions(),
  ],
  tools: (await client.listTools()).tools,
  replies: await Promise.all(
    JSON.parse(process.argv[2]).map(([name, input]) => client.callTool({ name, arguments: input ?? {} })),
  ),
};
console.log(JSON.stringify(seen));
await client.close();
