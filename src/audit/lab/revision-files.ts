import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Binding, Side } from '../model/binding.js';
import type { SourceFile } from '../source/read-fix.js';
import { filesUnder } from './tree-view.js';

/** What a record knows of a fix beside the parent commit's tree. */
export interface RecordedFix {
  binding: Binding;
  sources: SourceFile[];
}

export interface RevisionFiles {
  paths: string[];
  /** Empty for a link, and for a file that is not there. */
  read(path: string): string;
}

/** The files of both revisions. `root` is the parent commit's tree. */
export function revisionFiles(root: string, { binding, sources }: RecordedFix): Record<Side, RevisionFiles> {
  const paths = filesUnder(root);
  const listed = new Set(paths);
  const read = (path: string): string =>
    listed.has(path) && lstatSync(join(root, path)).isFile() ? readFileSync(join(root, path), 'utf8') : '';
  const fixed = new Map(
    sources.filter(({ side }) => side === 'fixed').map(({ path, content }) => [path, content]),
  );
  const gone = new Set(binding.files.filter(({ status }) => status === 'deleted').map(({ path }) => path));
  return {
    vulnerable: { paths, read },
    fixed: {
      paths: [...new Set([...paths, ...fixed.keys()])].filter((path) => !gone.has(path)),
      read: (path) => (gone.has(path) ? '' : (fixed.get(path)?.toString() ?? read(path))),
    },
  };
}
