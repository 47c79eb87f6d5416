import { statSync } from 'node:fs';
import { InputError } from '../../errors/index.js';
import type { Corpus } from './corpus.js';

/** Refuses an output file that is one of the corpus's own, under any name. */
export function assertNotInput({ files, sideFiles }: Corpus, out: string): void {
  const target = statSync(out, { bigint: true, throwIfNoEntry: false });
  if (!target) return;
  if (target.isDirectory()) throw new InputError(`${out}: this is a folder. Name a file for --out.`);
  for (const path of [...files.map(({ table }) => table.path), ...sideFiles]) {
    const { dev, ino } = statSync(path, { bigint: true });
    if (dev === target.dev && ino === target.ino)
      throw new InputError(`${path} would be replaced by the output. Name another file for --out.`);
  }
}
