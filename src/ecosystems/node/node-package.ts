import { z } from 'zod';
import { parseJson } from '../../host/index.js';
import type { ProjectFiles, SetupClues } from '../project-setup.js';

const versions = z.record(z.string(), z.string()).catch({});
const packageSchema = z.object({
  name: z.string().optional(),
  main: z.string().optional().catch(undefined),
  exports: z.unknown().optional(),
  workspaces: z.unknown().optional(),
  packageManager: z.string().optional(),
  dependencies: versions,
  devDependencies: versions,
  scripts: versions,
});
export type PackageFile = z.infer<typeof packageSchema>;

const SPECIFIER = /(?:require\(|from |import\(?)\s*["']([^"'\n]+)["']/g;

export async function readPackage(project: ProjectFiles): Promise<PackageFile> {
  return parseJson(packageSchema, (await project.read('package.json')) || '{}', "the project's package.json");
}

/** What a text imports, as it is written. */
export function specifiersIn(code: string): string[] {
  return [...code.matchAll(SPECIFIER)].map(([, specifier = '']) => specifier);
}

/** The packages that a text imports. */
export function packagesIn(code: string): Set<string> {
  return new Set(
    specifiersIn(code).flatMap((specifier) => /^(@[\w.-]+\/)?\w[\w.:-]*/.exec(specifier)?.[0] ?? []),
  );
}

interface DeclaredPackages {
  /** Both by name, with the versions that the two revisions allow. */
  runtime: Record<string, string>;
  development: Record<string, string>;
  /** What the tests import. */
  imported: Set<string>;
}

export async function declaredPackages({
  vulnerable,
  fixed,
  testCode,
}: SetupClues): Promise<DeclaredPackages> {
  const [before, after] = [await readPackage(vulnerable), await readPackage(fixed)];
  return {
    runtime: { ...after.dependencies, ...before.dependencies },
    development: { ...before.devDependencies, ...after.devDependencies },
    imported: packagesIn(testCode),
  };
}
