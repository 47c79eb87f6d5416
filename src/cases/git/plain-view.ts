import { existsSync } from 'node:fs';
import { copyFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { withTempDir } from '../../host/index.js';
import { git, gitOutput, runIsolatedGit, tryGit } from './run-git.js';

/**
 * Gives `use` a git that sees the objects and refs of a repository and none of its settings. A tree's
 * attributes can ask for filters and signature checks, whose programs those settings would name.
 */
export function withPlainView<Result>(
  gitDir: string,
  use: (run: (args: string[]) => Promise<Buffer>) => Promise<Result>,
): Promise<Result> {
  const ask = async (...args: string[]): Promise<string> => (await git(gitDir, args)).toString().trimEnd();
  const pathOf = async (name: string): Promise<string> => resolve(await ask('rev-parse', '--git-path', name));
  return withTempDir(async (view) => {
    const run = (args: string[]): Promise<Buffer> =>
      gitOutput(runIsolatedGit(view, ['--git-dir=.', ...args]), gitDir);
    const format = await ask('rev-parse', '--show-object-format');
    await run(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`]);
    await writeFile(join(view, 'objects/info/alternates'), await pathOf('objects'));

    // An export can write the names of a commit's tags and branches into a file.
    const refs = await git(gitDir, ['for-each-ref', '--format=%(objectname) %(refname)']);
    await writeFile(join(view, 'packed-refs'), refs);
    const head = await tryGit(gitDir, ['symbolic-ref', '--quiet', 'HEAD']);
    if (head.exitCode === 0) await writeFile(join(view, 'HEAD'), `ref: ${head.stdout}`);
    const shallow = await pathOf('shallow');
    if (existsSync(shallow)) await copyFile(shallow, join(view, 'shallow'));
    return use(run);
  });
}
