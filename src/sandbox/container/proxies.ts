/** An engine fills these by itself, passwords included: Docker from its configuration, Podman from the host. */
export const PROXY_VARIABLES: string[] = ['http', 'https', 'ftp', 'all', 'no'].flatMap((kind) => [
  `${kind}_proxy`,
  `${kind.toUpperCase()}_PROXY`,
]);

/** The proxies of `env` under both spellings, since a client takes an empty one for "no proxy". */
export function proxyVariables(env: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(
    PROXY_VARIABLES.flatMap((name) => {
      const value = env[name] ?? env[name.toLowerCase()] ?? env[name.toUpperCase()];
      return value === undefined ? [] : [[name, value]];
    }),
  );
}
