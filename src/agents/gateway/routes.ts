/** Anthropic's Messages, and OpenAI's Responses and chat completions. */
export type Api = 'messages' | 'responses' | 'chat';

export interface Route {
  api: Api;
  /** Added to the provider's address. No part of the agent's own URL is sent on. */
  path: string;
  /** The request only counts a prompt's tokens, which is free and is no turn. */
  counts?: boolean;
}

const ROUTES: Route[] = [
  { api: 'messages', path: '/messages' },
  { api: 'messages', path: '/messages/count_tokens', counts: true },
  { api: 'responses', path: '/responses' },
  { api: 'chat', path: '/chat/completions' },
];

/** Clients differ in whether a base URL holds the version, so it may be left out. */
export function routeOf(method: string | undefined, target: string | undefined): Route | undefined {
  const asked = target?.split('?')[0];
  if (method !== 'POST') return undefined;
  return ROUTES.find(({ path }) => asked === path || asked === `/v1${path}`);
}
