import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import type { SetupClues } from '../project-setup.js';
import { declaredPackages, declaresPackages, packagesForTests } from './python-requirements.js';

/** pytest 9 refuses much that older suites do. */
const RUNNER = ['pytest>=8,<9', 'pytest-json-report'];
const LOCK_FILES = ['uv.lock', 'poetry.lock', 'pdm.lock'];

const buildSystemSchema = z.object({ 'build-system': z.object({ requires: z.array(z.string()) }) });
const lockSchema = z.object({
  package: z.array(z.object({ name: z.string(), version: z.string().optional() })),
});

/** Today's releases of what builds the project and runs its tests, and the names of what those tests import. */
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
  // From 70.1 setuptools builds wheels itself; 81 drops what old setup.py files import.
  const building = (await buildRequirements(clues)).flatMap((line) =>
    /^wheel\b/.test(line) ? [] : line.replace(/^setuptools\b(?![-_]).*/, 'setuptools>=70.1,<81'),
  );
  return { tools: [...building, ...RUNNER], forTests };
}

/** Installed like the rest, since what pip fetches for an isolated build is not pinned. */
export async function buildRequirements({ vulnerable }: SetupClues): Promise<string[]> {
  const declared = buildSystemSchema.safeParse(parseToml(await vulnerable.read('pyproject.toml'))).data;
  const requires = declared?.['build-system'].requires ?? ['setuptools'];
  const uses = (backend: RegExp): boolean => requires.some((line) => backend.test(line));
  return [
    ...requires,
    ...(uses(/^setuptools/) ? ['wheel'] : []),
    ...(uses(/^(hatchling|pdm)/) ? ['editables'] : []),
  ];
}

/** A lock file may hold several versions of a package, for several platforms, and those are left open. */
export async function lockedVersions({ fixed }: SetupClues): Promise<string[]> {
  const path = LOCK_FILES.find((name) => fixed.paths.includes(name));
  const packages = (path && lockSchema.safeParse(parseToml(await fixed.read(path))).data?.package) || [];
  return packages
    .filter(({ name, version }) => version && packages.filter((other) => other.name === name).length === 1)
    .map(({ name, version }) => `${name}==${version}`);
}
