import { type DiskTree, type FixOnDisk, textIn } from '../../cases/index.js';
import {
  ECOSYSTEMS,
  ecosystemOf,
  type ProjectFiles,
  type ProjectSetup,
  UNSUPPORTED,
} from '../../ecosystems/index.js';
import { InputError } from '../../errors/index.js';
import { gradingRoles } from '../grading/grading-roles.js';
import type { Changes } from '../patches/changes.js';

const INSTALLABLE = ECOSYSTEMS.flatMap(({ name, installing }) =>
  installing === UNSUPPORTED ? [] : { name, ...installing },
);

export async function workOutSetup(
  { before, after }: FixOnDisk,
  fix: Changes,
  extraPackages: readonly string[],
): Promise<ProjectSetup> {
  const vulnerable = filesOf(before);
  const fixed = filesOf(after);
  const present = INSTALLABLE.filter(({ manifests }) =>
    manifests.some((path) => vulnerable.paths.includes(path)),
  );
  // A Python project may have a package.json for its pages, so the fix's own language decides.
  const ofFix = [...fix.keys()].map((path) => ecosystemOf(path)?.name);
  const ecosystem = present.find(({ name }) => ofFix.includes(name)) ?? present[0];
  if (!ecosystem) {
    const names = INSTALLABLE.flatMap(({ manifests }) => manifests).join(', ');
    throw new InputError(`the project has none of ${names} at its root, so its set-up is not known`);
  }
  const texts: string[] = [];
  for (const { paths, read } of [vulnerable, fixed]) {
    const roleOf = gradingRoles({ files: paths, importRoots: [], installedModules: [] });
    const tests = paths.filter(
      (path) => ecosystemOf(path)?.name === ecosystem.name && roleOf(path).startsWith('test'),
    );
    for (const path of tests) texts.push(await read(path));
  }
  return ecosystem.setup({ vulnerable, fixed, testCode: texts.join('\n'), extraPackages });
}

function filesOf(tree: DiskTree): ProjectFiles {
  return { paths: tree.files.map(({ path }) => path), read: (path) => textIn(tree, path) };
}
