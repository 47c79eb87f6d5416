import { z } from 'zod';
import { errorMessage } from '../errors/index.js';
import type { Tool, ToolReply } from './episode.js';

export type JsonObject = Record<string, unknown>;

export interface ToolDeclaration {
  name: string;
  description: string;
  inputSchema: JsonObject & { type: 'object' };
}

export interface ToolCall {
  id: string;
  name: string;
  /** Empty when the arguments could not be read, since servers refuse a history with broken JSON. */
  input: JsonObject;
  /** What the agent wrote instead of a JSON object. */
  unreadable?: { text: string; cause: string };
}

const jsonSchemas = new WeakMap<z.ZodType, ToolDeclaration['inputSchema']>();

export function declareTool({ name, description, schema }: Tool): ToolDeclaration {
  let inputSchema = jsonSchemas.get(schema);
  if (!inputSchema) {
    const { $schema: _, ...converted } = z.toJSONSchema(schema, { io: 'input', override: dropImpliedBounds });
    inputSchema = { ...converted, type: 'object' };
    jsonSchemas.set(schema, inputSchema);
  }
  return { name, description, inputSchema };
}

/** zod bounds every integer by the safe range, which costs tokens on each turn and tells a model nothing. */
function dropImpliedBounds({ jsonSchema }: { jsonSchema: JsonObject }): void {
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function readArguments(text: string): Pick<ToolCall, 'input' | 'unreadable'> {
  try {
    // A tool that takes nothing is often called with "" or null.
    const value: unknown = JSON.parse(text.trim() || '{}') ?? {};
    return isJsonObject(value)
      ? { input: value }
      : { input: {}, unreadable: { text, cause: 'not an object' } };
  } catch (error) {
    return { input: {}, unreadable: { text, cause: errorMessage(error) } };
  }
}

/** A wrong name or wrong arguments are the agent's mistake, and it is told so. */
export async function callTool(tools: Tool[], { name, input, unreadable }: ToolCall): Promise<ToolReply> {
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) {
    const names = tools.map((known) => known.name).join(', ');
    return { error: 'unknown-tool', text: `Error: there is no tool "${name}". The tools are: ${names}.` };
  }
  if (unreadable) {
    const text = `Error: the arguments of ${name} must be one valid JSON object (${unreadable.cause}).`;
    return { error: 'bad-arguments', text };
  }
  const parsed = tool.schema.safeParse(input);
  if (parsed.success) return tool.run(parsed.data);
  const causes = parsed.error.issues
    .slice(0, 10)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message));
  return { error: 'bad-arguments', text: `Error: wrong arguments for ${name}. ${causes.join('; ')}` };
}
