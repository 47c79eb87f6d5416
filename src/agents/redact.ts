import { strike } from '../host/index.js';

/** Local servers are given keys like `EMPTY` or `anything`, which must not be struck from code and prose. */
const SHORTEST_IN_CONTENT = 16;
const SHORTEST_IN_ERRORS = 4;

export interface Redactor {
  /** For what models and tools say. */
  content(text: string): string;
  error(text: string): string;
}

export function createRedactor(secrets: string[]): Redactor {
  const striking = (shortest: number): ((text: string) => string) => {
    const struck = [...new Set(secrets)].filter((secret) => secret.length >= shortest);
    return (text) => strike(text, struck);
  };
  return { content: striking(SHORTEST_IN_CONTENT), error: striking(SHORTEST_IN_ERRORS) };
}
