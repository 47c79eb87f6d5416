import { existsSync } from 'node:fs';
import { findProgram, runProgram } from '../host/index.js';
import type { RepairTask } from '../repair/tasks/load-task.js';

const PROGRAM =
  /(?<![\w./-])(python(?:3(?:\.\d+)?)?|poetry|uv|node|npm|npx|yarn|pnpm|go|cargo|java|javac|mvn|gradle|ruby|bundle|php|composer|clang|gcc|cmake)(?![\w./=-])/g;

const PYTHON_BY_PATH = /(?<![\w./}$)])\/[\w./@+-]+\/bin\/python[\d.]*(?![\w./-])/g;

/** What still runs the packages that an installer brought. */
const RUNS_ON: Record<string, string> = { npm: 'node', npx: 'node', yarn: 'node', pnpm: 'node' };

export function programsNamedIn(script: string): string[] {
  return [...new Set([...script.matchAll(PROGRAM)].map(([name]) => (name === 'python' ? 'python3' : name)))];
}

/** The host's programs that a task's scripts name. A container has its own and needs none. */
export async function toolchainsFor(task: RepairTask): Promise<string[]> {
  const code = withoutComments([task.scripts.setup, task.scripts.tests, task.runner.command]);
  const found = await Promise.all(programsNamedIn(code).map(locate));
  const byPath = code.match(PYTHON_BY_PATH)?.filter((path) => existsSync(path)) ?? [];
  return [...new Set([...found.flatMap((program) => program ?? []), ...byPath, ...task.meta.toolchains])];
}

/** Installers bundle many packages, so the tests have one only if they name it. */
export function toolchainsForTests(task: RepairTask, built: readonly string[]): string[] {
  const named = [
    ...programsNamedIn(withoutComments([task.scripts.tests, task.runner.command])),
    ...task.meta.toolchains,
  ];
  const programs = built.map((program) =>
    named.includes(program) ? program : (RUNS_ON[program] ?? program),
  );
  return [...new Set(programs)];
}

function withoutComments(scripts: (string | undefined)[]): string {
  return scripts.join('\n').replace(/^\s*#.*$/gm, '');
}

/** A virtual environment needs the very Python that made it, whatever PATH says later. */
async function locate(name: string): Promise<string | undefined> {
  if (!findProgram(name)) return undefined;
  if (!name.startsWith('python')) return name;
  const { exitCode, stdout } = await runProgram(name, ['-I', '-c', 'import sys; print(sys.executable)']);
  return exitCode === 0 ? stdout.toString().trim() : undefined;
}
