import { existsSync } from 'node:fs';
import { ECOSYSTEMS } from './ecosystems.js';
import { locateProgram } from './locate-program.js';

/** A task's own scripts may use these, though their languages have no ecosystem. */
const OTHER_PROGRAMS = ['gradle', 'ruby', 'bundle', 'php', 'composer'];
const PROGRAMS = [...ECOSYSTEMS.flatMap(({ toolchain }) => toolchain.programs), ...OTHER_PROGRAMS];
const PROGRAM = new RegExp(`(?<![\\w./-])(${PROGRAMS.join('|')})(?![\\w./=-])`, 'g');
const PYTHON_BY_PATH = /(?<![\w./}$)])\/[\w./@+-]+\/bin\/python[\d.]*(?![\w./-])/g;

export function programsNamedIn(script: string): string[] {
  return [...new Set([...script.matchAll(PROGRAM)].map(([name]) => (name === 'python' ? 'python3' : name)))];
}

/** The host's programs that the scripts name, and the `declared` ones. A container has its own and needs none. */
export async function toolchainsFor(scripts: string[], declared: readonly string[]): Promise<string[]> {
  const code = withoutComments(scripts);
  const found = await Promise.all(programsNamedIn(code).map(locateProgram));
  const byPath = code.match(PYTHON_BY_PATH)?.filter((path) => existsSync(path)) ?? [];
  return [...new Set([...found.flatMap((program) => program ?? []), ...byPath, ...declared])];
}

/** Of the programs that set-up had, those for the tests. Installers bundle many packages, so they stay only if named. */
export function toolchainsForTests(
  built: readonly string[],
  scripts: string[],
  declared: readonly string[],
): string[] {
  const named = [...programsNamedIn(withoutComments(scripts)), ...declared];
  const runtimeOf = (program: string): string =>
    ECOSYSTEMS.flatMap(({ toolchain }) => toolchain.runsOn?.[program] ?? [])[0] ?? program;
  return [...new Set(built.map((program) => (named.includes(program) ? program : runtimeOf(program))))];
}

/** The Dockerfile lines that add these programs to the base image of an exported task. */
export function imageStepsFor(programs: readonly string[]): string[] {
  return programs.flatMap((name) =>
    ECOSYSTEMS.flatMap(({ toolchain }) => toolchain.imageSteps?.[name] ?? []),
  );
}

function withoutComments(scripts: string[]): string {
  return scripts.join('\n').replace(/^\s*#.*$/gm, '');
}
