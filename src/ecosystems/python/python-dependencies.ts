import { readAsset } from '../../host/index.js';
import { dayAfter } from '../day-after.js';
import type { DependencyClues, InstallStep } from '../dependencies.js';
import { lockedVersions, pythonPackages } from './python-packages.js';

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
