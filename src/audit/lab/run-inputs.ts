import type { ComposedTree } from '../source/compose-tree.js';
import type { Shell } from './workbench.js';

/** A plan's files in this folder are there for its runs and not for its build, so a new input needs no new build. */
export const RUN_INPUTS = '.witness/inputs';

const isRunInput = (path: string): boolean => path.startsWith(`${RUN_INPUTS}/`);

export function withoutRunInputs(tree: ComposedTree): ComposedTree {
  return { ...tree, files: new Map([...tree.files].filter(([path]) => !isRunInput(path))) };
}

export async function placeRunInputs(shell: Shell, { files }: ComposedTree): Promise<void> {
  for (const [path, file] of files) {
    if (!file || !isRunInput(path)) continue;
    const request = { timeoutMs: 60_000, stdin: file.content };
    const { exitCode, stderr } = await shell('mkdir -p "$(dirname "$1")" && cat >"$1"', request, path);
    if (exitCode !== 0) throw new Error(`cannot place ${path} in the sandbox: ${stderr.trim()}`);
  }
}
