export interface Invocation {
  command: string[];
  cwd: string;
  env: Record<string, string>;
  /** A file inside the sandbox. */
  stdinPath?: string;
}

const SHELL_NAME = /^[A-Za-z_]\w*$/;

/** One word for the command loop, on one line. */
export function shellWord(text: string): string {
  return `'${text.replaceAll("'", `'\\''`).replaceAll('\n', `'"$newline"'`)}'`;
}

/** What the command loop evaluates to start a command. */
export function commandScript({ command, cwd, env, stdinPath }: Invocation): string {
  if ([...command, cwd, ...Object.entries(env).flat()].some((text) => text.includes('\0'))) {
    return `echo 'A command cannot hold a NUL character.' >&2; exit 126`;
  }
  const assignments = (exportable: boolean): string[] =>
    Object.entries(env)
      .filter(([name]) => SHELL_NAME.test(name) === exportable)
      .map(([name, value]) => shellWord(`${name}=${value}`));
  // A shell cannot export a name such as `npm_config_@scope:registry`.
  const others = assignments(false);
  const words = [...(others.length > 0 ? ['env', ...others] : []), ...command.map(shellWord)];
  return [
    `cd ${shellWord(cwd)} || exit 126`,
    'unset OLDPWD',
    ...assignments(true).map((assignment) => `export ${assignment}`),
    `exec ${words.join(' ')}${stdinPath ? ` <${shellWord(stdinPath)}` : ''}`,
  ].join('; ');
}
