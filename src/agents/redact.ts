/** Local servers are given keys like `EMPTY` or `anything`, which must not be struck from code and prose. */
const SHORTEST_IN_CONTENT = 16;
const SHORTEST_IN_ERRORS = 4;

export interface Redactor {
  /** For what models and tools say. */
  content(text: string): string;
  error(text: string): string;
}

export function createRedactor(secrets: string[]): Redactor {
  const longestFirst = [...new Set(secrets)].sort((a, b) => b.length - a.length);
  const striking = (shortest: number): ((text: string) => string) => {
    const struck = longestFirst.filter((secret) => secret.length >= shortest);
    return (text) => struck.reduce((clean, secret) => clean.replaceAll(secret, '[redacted]'), text);
  };
  return { content: striking(SHORTEST_IN_CONTENT), error: striking(SHORTEST_IN_ERRORS) };
}
