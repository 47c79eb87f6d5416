import { type Language, languageOf } from '../../code/index.js';
import { nodeSetup } from '../../ecosystems/node/node-setup.js';
import { fileText, hasFile, type ProjectSetup, type SetupClues } from '../../ecosystems/project-setup.js';
import { pythonSetup } from '../../ecosystems/python/python-setup.js';
import { InputError } from '../../errors/index.js';
import { readAsset } from '../../host/index.js';
import type { Revisions } from '../environment/revisions.js';
import { gradingRoles } from '../grading/grading-roles.js';
import type { Changes } from '../patches/changes.js';

interface Ecosystem {
  language: Language;
  manifests: string[];
  setup(clues: SetupClues): Promise<ProjectSetup>;
}

const ECOSYSTEMS: Ecosystem[] = [
  { language: 'python', manifests: ['pyproject.toml', 'setup.py'], setup: pythonSetup },
  {
    language: 'go',
    manifests: ['go.mod'],
    setup: async () => ({ tests: { runner: 'go' }, files: { 'setup.sh': readAsset('repair/forge/go.sh') } }),
  },
  { language: 'javascript', manifests: ['package.json'], setup: nodeSetup },
];

export async function workOutSetup(
  revisions: Revisions,
  fix: Changes,
  extraPackages: readonly string[],
): Promise<ProjectSetup> {
  const present = ECOSYSTEMS.filter(({ manifests }) =>
    manifests.some((path) => hasFile(revisions.vulnerable, path)),
  );
  // A Python project may have a package.json for its pages, so the fix's own language decides.
  const ecosystem =
    present.find(({ language }) => [...fix.keys()].some((path) => languageOf(path) === language)) ??
    present[0];
  if (!ecosystem) {
    const names = ECOSYSTEMS.flatMap(({ manifests }) => manifests).join(', ');
    throw new InputError(`the project has none of ${names} at its root, so its set-up is not known`);
  }
  const texts: string[] = [];
  for (const snapshot of [revisions.vulnerable, revisions.fixed]) {
    const files = snapshot.files.map(({ path }) => path);
    const roleOf = gradingRoles({ files, importRoots: [], installedModules: [] });
    const tests = files.filter(
      (path) => languageOf(path) === ecosystem.language && roleOf(path).startsWith('test'),
    );
    for (const path of tests) texts.push(await fileText(snapshot, path));
  }
  return ecosystem.setup({ ...revisions, testCode: texts.join('\n'), extraPackages });
}
