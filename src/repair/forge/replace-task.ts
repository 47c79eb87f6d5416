import { rename } from 'node:fs/promises';
import { assertReplaceableFolder, filesIn, removeTree } from '../../host/index.js';

/** Files that one forging of a case writes and another may not, as its flags and the project differ. */
const SOMETIMES_FORGED =
  /^(diagnose\.md|run_tests\.sh|strength\.json|Cargo\.lock|requirements\.txt|package(-lock)?\.json|(test_security_(witness|files)|vulntrial-revisions)\/.*)$/;

/** Moves a forged task to `target`, in place of an earlier one to which nothing was added. */
export async function replaceTask(forged: string, target: string): Promise<void> {
  const written = new Set(await filesIn(forged));
  await assertReplaceableFolder(target, {
    name: 'a forged task',
    isOwn: (file) => written.has(file) || SOMETIMES_FORGED.test(file),
  });
  await removeTree(target);
  await rename(forged, target);
}
