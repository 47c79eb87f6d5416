import { posix } from 'node:path';
import { quote } from 'shlex';
import { readAsset } from '../../host/index.js';
import { dayAfter } from '../day-after.js';
import { folderWith } from '../nearest-manifest.js';
import type { ProjectSetup, TaskClues } from '../project-setup.js';
import { TASK_ROOT } from '../sandbox-paths.js';
import { setupScript, unlessRoot } from '../setup-script.js';
import type { TaskLayout } from '../task-layout.js';
import { touchedTests } from '../touched-tests.js';
import { MANIFEST } from './cargo-dependencies.js';
import { TEST_FUNCTION } from './cargo-recipes.js';

const LOCK_FILE = 'Cargo.lock';
/** The lock file belongs to the workspace, which may lie above the crate. */
const LOCK_PATH = `"$(dirname "$(cargo locate-project --workspace --message-format plain)")/${LOCK_FILE}"`;

export const cargoLayout: TaskLayout = { kept: ['.cargo', '.crates'], packageFolders: ['.crates'] };

/** The tests of one crate. */
export async function cargoSetups(clues: TaskClues): Promise<ProjectSetup[]> {
  const { vulnerable, fixed, folder, fixDate, setupCommand } = clues;
  const isOwn = (path: string): boolean =>
    path.endsWith('.rs') && folderWith([MANIFEST], path, fixed.paths) === folder;
  const declared = new Map<string, string[]>();
  for (const path of vulnerable.paths.filter(isOwn)) {
    const names = touchedTests(await vulnerable.read(path), '', TEST_FUNCTION);
    if (names.length > 0) declared.set(path, names);
  }
  const touched: string[] = [];
  for (const path of clues.tests.filter(isOwn))
    touched.push(...touchedTests(await fixed.read(path), await vulnerable.read(path), TEST_FUNCTION));
  const only = (names: string[]): string[] => ['--', ...new Set(names)];

  const script = (...steps: string[]): string =>
    setupScript(
      'export CARGO_HOME=/tmp/cargo-home CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback',
      setupCommand && `(cd repo\n${setupCommand}\n)`,
      `cd ${quote(posix.join('repo', folder))}`,
      ...steps,
    );
  const ready = readAsset('ecosystems/cargo/ready-task.sh');
  const common = {
    tests: { runner: 'cargo', folder: unlessRoot(folder) },
    // Tests that a macro declares, or that read changed data, have no name to be chosen by.
    touched: [...(touched.length > 0 ? [only(touched)] : []), []],
    suite: {
      files: [...declared.keys()],
      argsFor: (files: readonly string[]) => only(files.flatMap((path) => declared.get(path) ?? [])),
    },
  };
  const isLocked = folderWith([LOCK_FILE], posix.join(folder, MANIFEST), vulnerable.paths) !== undefined;
  if (isLocked) return [{ ...common, files: { 'setup.sh': script(ready) } }];

  // Cargo has not yet declared this flag stable, and an older one lacks it.
  const dated =
    fixDate &&
    `RUSTC_BOOTSTRAP=1 cargo generate-lockfile -Zunstable-options --publish-time ${dayAfter(fixDate)}`;
  const choosing = [dated, 'cargo generate-lockfile'].filter(Boolean).join(' || ');
  return [
    {
      ...common,
      files: { 'setup.sh': script(choosing, `cp ${LOCK_PATH} ${TASK_ROOT}/`) },
      pin: async ({ read }) => ({
        'setup.sh': script(`cp ${TASK_ROOT}/${LOCK_FILE} ${LOCK_PATH}`, ready),
        [LOCK_FILE]: await read(LOCK_FILE),
      }),
    },
  ];
}
