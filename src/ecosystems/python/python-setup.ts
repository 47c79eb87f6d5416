import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import { readAsset } from '../../host/index.js';
import type { BuiltTask, ProjectSetup, SetupClues } from '../project-setup.js';
import { declaredPackages, declaresPackages, packagesForTests } from './python-requirements.js';

const REQUIREMENTS = 'requirements.txt';
/** pytest 9 refuses much that older suites do. */
const RUNNER = ['pytest>=8,<9', 'pytest-json-report'];

const buildSystemSchema = z.object({ 'build-system': z.object({ requires: z.array(z.string()) }) });

/** What builds the project and runs its tests, and what those tests import. */
export async function pythonPackages(clues: SetupClues): Promise<{ tools: string[]; forTests: string[] }> {
  const { vulnerable, fixed, testCode } = clues;
  const declared: string[] = [];
  for (const project of [vulnerable, fixed]) {
    for (const path of project.paths.filter(declaresPackages)) {
      declared.push(...declaredPackages(path, await project.read(path)));
    }
  }
  // A project may name itself, for one extra to include another.
  const own = new Set(
    vulnerable.paths.flatMap(
      (path) => path.toLowerCase().match(/^(?:src\/|lib\/)?(\w+)(?:\.py$|\/)/)?.[1] ?? [],
    ),
  );
  const forTests = packagesForTests(declared, testCode).filter((name) => !own.has(name.replaceAll('-', '_')));
  return { tools: [...(await buildRequirements(clues)), ...RUNNER], forTests };
}

export async function pythonSetup(clues: SetupClues): Promise<ProjectSetup> {
  const { tools, forTests } = await pythonPackages(clues);
  const requirements = [...tools, ...forTests, ...clues.extraPackages];
  return {
    tests: { runner: 'pytest', args: unfoundSuite(clues) },
    files: {
      'setup.sh': readAsset('ecosystems/python/setup.sh'),
      [REQUIREMENTS]: `${requirements.join('\n')}\n`,
    },
    pin: async (built) => ({ [REQUIREMENTS]: `${(await installedPackages(built)).join('\n')}\n` }),
  };
}

/** By itself pytest does not find a suite that is one `tests.py`. */
function unfoundSuite({ vulnerable }: SetupClues): string[] | undefined {
  const { paths } = vulnerable;
  if (paths.some((path) => /(^|\/)test_[^/]*\.py$|_test\.py$/.test(path))) return undefined;
  const modules = paths.filter((path) => /^(tests?\/)?tests?\.py$/.test(path));
  return modules.length > 0 ? modules : undefined;
}

/** Installed like the rest, since what pip fetches for an isolated build is not pinned. */
async function buildRequirements({ vulnerable }: SetupClues): Promise<string[]> {
  const declared = buildSystemSchema.safeParse(parseToml(await vulnerable.read('pyproject.toml'))).data;
  const requires = declared?.['build-system'].requires ?? ['setuptools'];
  const uses = (backend: RegExp): boolean => requires.some((line) => backend.test(line));
  // From 70.1 setuptools builds wheels itself; 81 drops what old setup.py files import.
  const setuptools = uses(/^setuptools\b(?!-)/) ? ['setuptools>=70.1,<81'] : [];
  const others = requires.filter((line) => !/^(setuptools\b(?!-)|wheel\b)/.test(line));
  return [...setuptools, ...others, ...(uses(/^(hatchling|pdm)/) ? ['editables'] : [])];
}

/** `name==version` for each package that came from a registry. */
async function installedPackages(built: BuiltTask): Promise<string[]> {
  const files = await built.list((folder) =>
    /^\.venv(\/lib(\/[^/]+(\/site-packages(\/[^/]+\.dist-info)?)?)?)?$/.test(folder),
  );
  return files
    .filter((path) => !files.includes(path.replace(/METADATA$/, 'direct_url.json')))
    .flatMap((path) => {
      const [, name, version] = path.match(/\/([^/-]+)-([^/]+)\.dist-info\/METADATA$/) ?? [];
      return name && name !== 'pip' ? `${name.toLowerCase().replace(/[_.]+/g, '-')}==${version}` : [];
    })
    .sort();
}
