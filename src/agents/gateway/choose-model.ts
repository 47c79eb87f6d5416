import type { ModelSpec } from '../agent-spec.js';
import type { ModelSettings } from '../model-settings.js';
import { anyOf } from '../models/wire-body.js';
import type { Provider } from '../providers.js';
import type { Api } from './routes.js';

/** Whom a gateway serves, and what it may ask. */
export interface GatewayTarget {
  /** The agent, for messages. */
  name: string;
  /** Left out, the endpoint decides. */
  provider?: Provider;
  /** Left out, the request decides. */
  model?: string;
  settings: ModelSettings;
}

/** These search the web with no tool in the request. */
const ONLINE_MODEL = anyOf(
  ':online|@preset/|^openrouter/', // OpenRouter: a variant, a stored set-up, or a router that picks one
  '(^|[-_/:])(search|deep-?research|online)([-_/:]|$)', // OpenAI and others
  '(^|/)(sonar|perplexity|compound)([-_/:]|$)', // Perplexity, Groq
);

export function whyOnline(model: string): string | undefined {
  return ONLINE_MODEL.test(model) ? `${model} searches the web by itself, and could find the fix` : undefined;
}

/** The model that a request may go to, or why there is none. */
export function chooseModel(target: GatewayTarget, api: Api, asked: unknown): ModelSpec | string {
  const provider = target.provider ?? (api === 'messages' ? 'anthropic' : 'openai');
  if ((provider === 'anthropic') !== (api === 'messages')) return `${provider} has no such endpoint`;
  if (typeof asked !== 'string' || !/^[!-~]{1,200}$/.test(asked)) return 'the request names no model';
  if (target.model !== undefined && asked !== target.model) {
    return `only the model ${target.model} may be asked, not ${asked}`;
  }
  return whyOnline(asked) ?? { type: 'model', text: target.name, provider, model: asked };
}
