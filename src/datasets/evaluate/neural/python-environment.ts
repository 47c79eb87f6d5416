import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { SetupError } from '../../../errors/index.js';
import { packagePath, programOutput, readAsset, runProgram } from '../../../host/index.js';
import { installOnce } from '../../install-once.js';

const [REQUIREMENTS, CONSTRAINTS] = ['detectors/requirements.txt', 'detectors/constraints.txt'];
const REQUIRE_VERSION = `import sys; sys.version_info >= (3, 11) or sys.exit("It is Python " + sys.version)`;
const FIND_PACKAGES = `
import importlib.util
missing = [name for name in ("torch", "transformers", "torch_geometric") if not importlib.util.find_spec(name)]
missing and sys.exit("It lacks " + ", ".join(missing))`;

export interface DetectorPython {
  path: string;
  isPinned: boolean;
}

/** The Python that runs the networks: the user's own, or that of a pinned environment in the cache. */
export async function detectorPython(
  own: string | undefined,
  announce: (line: string) => void,
): Promise<DetectorPython> {
  const packages = readAsset(REQUIREMENTS).trim().split('\n');
  if (own !== undefined) {
    const { exitCode, stderr } = await runProgram(own, ['-c', REQUIRE_VERSION + FIND_PACKAGES]);
    if (exitCode === 0) return { path: own, isPinned: false };
    throw new SetupError(
      `--python ${own} must be 3.11 or later, with ${packages.join(' ')}. ${stderr.trim()}.`,
    );
  }
  const pythonIn = (dir: string): string => join(dir, 'bin', 'python');
  const dir = await installOnce(
    {
      pins: [readAsset(CONSTRAINTS)],
      contents: `${packages.join(', ')} and what they need (up to 6 GB, with pip)`,
      needs:
        'It needs python3 of version 3.11 or later with its venv module, or name your own with --python.',
      async install(dir) {
        await programOutput('python3', ['-I', '-c', REQUIRE_VERSION]);
        await programOutput('python3', ['-I', '-m', 'venv', '--clear', dir]);
        const pinned = ['-r', packagePath('assets', REQUIREMENTS), '-c', packagePath('assets', CONSTRAINTS)];
        const options = ['--quiet', '--no-compile', '--no-cache-dir', '--only-binary', ':all:'];
        await programOutput(pythonIn(dir), ['-I', '-m', 'pip', 'install', ...options, ...pinned]);
      },
    },
    announce,
  );
  // Bytecode is kept by the path of its source, so links to one cache must give one path.
  const path = pythonIn(realpathSync(dir));
  // An environment only links to the Python that made it, which an upgrade of the system may remove.
  if (!existsSync(path))
    throw new SetupError(
      `The Python that ${path} links to is gone. Delete ${dir} to have it installed again.`,
    );
  return { path, isPinned: true };
}
