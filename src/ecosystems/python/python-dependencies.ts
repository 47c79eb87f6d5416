import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import { readAsset } from '../../host/index.js';
import { dayAfter } from '../day-after.js';
import type { DependencyClues, InstallStep } from '../dependencies.js';
import { pythonPackages } from './python-setup.js';

const LOCK_FILES = ['uv.lock', 'poetry.lock', 'pdm.lock'];
const lockSchema = z.object({
  package: z.array(z.object({ name: z.string(), version: z.string().optional() })),
});

export async function pythonInstallSteps(clues: DependencyClues): Promise<InstallStep[]> {
  const { fixed, fixDate } = clues;
  const isPackage = ['pyproject.toml', 'setup.py'].some((path) => fixed.paths.includes(path));
  const listed = fixed.paths.includes('requirements.txt');
  if (!isPackage && !listed) return [];
  const { tools, forTests } = await pythonPackages(clues);
  const isPlugin = (name: string): boolean => name.startsWith('pytest');
  const project = isPackage ? '--editable /src' : '--requirement /src/requirements.txt';
  const files = {
    'tools.txt': [...tools, ...forTests.filter(isPlugin)].join('\n'),
    'project.txt': [project, ...forTests.filter((name) => !isPlugin(name))].join('\n'),
    'locked.txt': (await lockedVersions(clues)).join('\n'),
    'before.txt': fixDate ? dayAfter(fixDate) : '',
  };
  const script = readAsset('ecosystems/python/install.sh');
  return [{ name: 'python', script, files, revisions: ['fixed'], network: true }];
}

/** A lock file may hold several versions of a package, for several platforms, and those are left open. */
async function lockedVersions({ fixed }: DependencyClues): Promise<string[]> {
  const path = LOCK_FILES.find((name) => fixed.paths.includes(name));
  const packages = (path && lockSchema.safeParse(parseToml(await fixed.read(path))).data?.package) || [];
  return packages
    .filter(({ name, version }) => version && packages.filter((other) => other.name === name).length === 1)
    .map(({ name, version }) => `${name}==${version}`);
}
