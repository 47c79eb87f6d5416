import { moduleOf } from '../../code/index.js';
import type { ComposedTree } from '../source/compose-tree.js';
import type { SourceFile } from '../source/read-fix.js';

/** A hybrid's files, each with the imports that its mix of functions needs. Imports repair nothing by themselves. */
export async function withMendedImports(tree: ComposedTree, sources: SourceFile[]): Promise<ComposedTree> {
  const files = new Map(tree.files);
  for (const path of new Set(tree.placements.map(({ file }) => file))) {
    const file = files.get(path);
    const mend = moduleOf(path)?.imports?.mend;
    if (!file || !mend) continue;
    const homes = [
      path,
      ...tree.placements.filter((one) => one.file === path).map((one) => one.upstreamFile),
    ];
    const versions = sources
      .filter((one) => homes.includes(one.path))
      .map(({ content }) => content.toString());
    files.set(path, { ...file, content: Buffer.from(mend(file.content.toString(), versions)) });
  }
  return { ...tree, files };
}
