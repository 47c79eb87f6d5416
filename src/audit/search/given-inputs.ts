import { readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../../errors/index.js';
import { filesUnder } from '../lab/tree-view.js';

/** An input that the user has. It holds its content, so that workers get it and another one makes another trial. */
export interface GivenInput {
  name: string;
  base64: string;
}

const MAX_FILES = 64;
const MAX_MEBIBYTES = 4;

/** Reads files, and all the files in folders. */
export function readGivenInputs(paths: string[]): GivenInput[] {
  const files = paths.flatMap((path) => {
    const entry = statSync(path, { throwIfNoEntry: false });
    if (!entry) throw new InputError(`--inputs: ${path} does not exist. Give files, or folders of them.`);
    const listed = entry.isDirectory() ? filesUnder(path).map((name) => join(path, name)) : [path];
    const regular = listed.filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
    if (regular.length === 0)
      throw new InputError(`--inputs: ${path} holds no file. Give files, or folders of them.`);
    return regular;
  });
  if (files.length > MAX_FILES)
    throw new InputError(
      `--inputs: these are ${files.length} files. Give the ${MAX_FILES} most likely ones.`,
    );
  const bytes = files.reduce((total, file) => total + statSync(file).size, 0);
  if (bytes > MAX_MEBIBYTES * 2 ** 20)
    throw new InputError(
      `--inputs: these files hold ${bytes} bytes. Give at most ${MAX_MEBIBYTES} MiB in all.`,
    );
  return files.map((file) => ({ name: basename(file), base64: readFileSync(file).toString('base64') }));
}
