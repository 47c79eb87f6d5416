import { objectsIn } from '../models/wire-body.js';
import { isJsonObject, type JsonObject } from '../toolbox.js';
import type { Api } from './routes.js';

const words = (text: string): string[] => text.trim().split(/\s+/);

const OPENAI_FIELDS = `model stream stream_options tools tool_choice parallel_tool_calls temperature top_p
  top_logprobs user metadata safety_identifier prompt_cache_key prompt_cache_retention prompt_cache_options`;

/**
 * Any other field is taken out. Among those are the ones that reach the web (`mcp_servers`, `plugins`,
 * `web_search_options`), that read what the account has stored (`container`, `conversation`, `prompt`),
 * and that change the model or its price (`fallbacks`, `models`, `n`, `service_tier`, `speed`).
 */
const FIELDS: Record<Api, string[]> = {
  messages: words(`model stream system messages tools tool_choice max_tokens temperature top_p top_k
    stop_sequences thinking output_config output_format context_management cache_control metadata`),
  responses: words(`${OPENAI_FIELDS} instructions input max_output_tokens reasoning text include truncation
    store previous_response_id context_management client_metadata`),
  chat: words(`${OPENAI_FIELDS} messages max_tokens max_completion_tokens top_k min_p seed stop logprobs
    logit_bias frequency_penalty presence_penalty repetition_penalty response_format reasoning
    reasoning_effort verbosity chat_template_kwargs`),
};

/** Anthropic defines these tools, and the agent runs them. */
const ANTHROPIC_CLIENT_TOOL = /^(bash|text_editor|computer|memory)_\d{8}$/;
/** Under these names stand a tool's own schema and arguments, in which any word may occur. */
const FREE_FORM = ['input_schema', 'input_examples', 'parameters', 'arguments', 'schema', 'output_schema'];
/** Fields that name something for the provider to fetch, unless they hold it as a data URL. */
const ADDRESS_FIELDS = words(`url image_url file_url video_url audio_url file_uri file_data file_id`);
const BARE_BASE64 = /^(?!\/)[A-Za-z0-9+/]*={0,2}$/;
const LEFT_OUT = '[An attachment was left out: send its content, not its address.]';

export interface ConfinedRequest {
  body: JsonObject;
  /** What was taken out, in words. */
  removed: string[];
}

/** The request without anything by which the provider would reach the web, or the account's files, for the agent. */
export function confineRequest(api: Api, request: JsonObject): ConfinedRequest {
  const removed = new Set<string>();
  function takeOut(what: string): [] {
    removed.add(what.slice(0, 80));
    return [];
  }

  function confineTools(tools: unknown): JsonObject[] {
    return objectsIn(tools).flatMap((tool): JsonObject[] => {
      if (!runsInAgent(api, tool)) return takeOut(`the tool ${JSON.stringify(tool.type)}`);
      return ['tools' in tool ? { ...tool, tools: confineTools(tool.tools) } : tool];
    });
  }

  /** A history can declare tools too, as the result of a search for tools does. */
  function confineHistory(value: unknown): unknown[] {
    if (Array.isArray(value)) return [value.flatMap(confineHistory)];
    if (!isJsonObject(value)) return [value];
    if (value.type === 'item_reference') return takeOut('a reference to a stored item');
    const [added] = objectsIn(value.tool);
    if (added?.definition) return confineTools([added.definition]).length > 0 ? [value] : [];
    if (isFetched(value)) {
      takeOut('an attachment given by its address');
      return [{ type: api === 'responses' ? 'input_text' : 'text', text: LEFT_OUT }];
    }
    const fields = Object.entries(value).flatMap(([name, field]) => {
      if (FREE_FORM.includes(name) || (name === 'input' && value.type === 'tool_use')) return [[name, field]];
      if (name === 'tools') return [[name, confineTools(field)]];
      return confineHistory(field).map((kept) => [name, kept]);
    });
    return [Object.fromEntries(fields)];
  }

  const body: JsonObject = {};
  for (const [name, value] of Object.entries(request)) {
    if (!FIELDS[api].includes(name)) takeOut(`the field ${JSON.stringify(name)}`);
    else if (name === 'tools') body.tools = confineTools(value);
    else if (['system', 'instructions', 'messages', 'input'].includes(name))
      [body[name]] = confineHistory(value);
    else body[name] = value;
  }

  const tools = objectsIn(body.tools);
  if (!canChoose(api, body.tool_choice, tools)) {
    if (isJsonObject(body.tool_choice)) takeOut('the choice of a tool that is not offered');
    delete body.tool_choice;
  }
  if (tools.length === 0 && api === 'chat') {
    delete body.tools;
    delete body.parallel_tool_calls;
  }
  // Without this, a stream of chat completions counts no tokens.
  if (api === 'chat' && body.stream) body.stream_options = { include_usage: true };
  return { body, removed: [...removed] };
}

function runsInAgent(api: Api, { type, execution, environment }: JsonObject): boolean {
  if (type === 'custom') return true;
  if (api === 'messages')
    return type == null || (typeof type === 'string' && ANTHROPIC_CLIENT_TOOL.test(type));
  if (type === 'function') return true;
  if (api === 'chat') return false;
  if (type === 'tool_search') return execution === 'client';
  if (type === 'shell')
    return environment == null || (isJsonObject(environment) && environment.type === 'local');
  return type === 'namespace' || type === 'local_shell' || type === 'apply_patch';
}

/** Whether a part of a message has the provider fetch its content. */
function isFetched(part: JsonObject): boolean {
  return [part, part.source, part.file].filter(isJsonObject).some(holdsAddress);
}

function holdsAddress(holder: JsonObject): boolean {
  return ADDRESS_FIELDS.some((name) => {
    const field = holder[name];
    if (isJsonObject(field)) return holdsAddress(field);
    if (typeof field !== 'string') return field != null;
    return !field.startsWith('data:') && !(name === 'file_data' && BARE_BASE64.test(field));
  });
}

/** A choice of a tool that was taken out would have the request refused, or bring the tool back. */
function canChoose(api: Api, choice: unknown, tools: JsonObject[]): boolean {
  if (!isJsonObject(choice)) return tools.length > 0 || (api === 'responses' && choice === 'auto');
  if (api === 'messages') return tools.some(({ name }) => choice.type !== 'tool' || name === choice.name);
  return tools.some(({ type }) => type === choice.type);
}
