import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  type FixOnDisk,
  gitOutput,
  isRemote,
  openRepository,
  type Revisions,
  runIsolatedGit,
  type Snapshot,
  type Source,
} from '../../cases/index.js';
import { withoutCredentials, withTempDir } from '../../host/index.js';
import type { EnvironmentOptions } from '../environment/environment.js';
import { REVISIONS_FOLDER } from '../tasks/task-files.js';

/** The two revisions in a form that cannot come to mean other files. Those that only this machine has go into `dir`. */
export async function pinSources(
  dir: string,
  revisions: Revisions,
  { before, after }: FixOnDisk,
  options: EnvironmentOptions,
): Promise<Revisions> {
  async function pinned(side: keyof Revisions, { digest, missing }: Snapshot): Promise<Source> {
    const source = revisions[side];
    const hash = missing.length === 0 ? { digest } : {};
    if (source.type === 'release') return { ...source, contentMd5: undefined, ...hash };
    if (source.type === 'git' && isRemote(source.repo)) {
      const revision = await (await openRepository(source.repo, options)).resolve(source.revision);
      return { type: 'git', repo: withoutCredentials(source.repo), revision };
    }
    const path = `${REVISIONS_FOLDER}/${side}.zip`;
    await mkdir(join(dir, REVISIONS_FOLDER), { recursive: true });
    if (source.type === 'zip') await copyFile(source.path, join(dir, path));
    else await zipTree(side === 'fixed' ? after.dir : before.dir, join(dir, path));
    return { type: 'zip', path, ...hash };
  }
  return { vulnerable: await pinned('vulnerable', before), fixed: await pinned('fixed', after) };
}

function zipTree(tree: string, target: string): Promise<void> {
  return withTempDir(async (scratch) => {
    const git = async (...args: string[]): Promise<string> =>
      String(await gitOutput(runIsolatedGit(scratch, args), tree)).trim();
    await git('init', '--quiet', '--bare');
    // The tree's own attributes would change its files or leave some out.
    await mkdir(join(scratch, 'info'), { recursive: true });
    await writeFile(
      join(scratch, 'info/attributes'),
      '* -text -ident -working-tree-encoding -export-ignore -export-subst\n',
    );
    await git('--git-dir=.', `--work-tree=${tree}`, 'add', '--all', '--force');
    await git('archive', '--format=zip', '--prefix=tree/', `--output=${target}`, await git('write-tree'));
  });
}
