import { encodingOf, followMoves, parseFiles } from '../../cases/index.js';
import type { Binding, BoundFunction, Side } from '../model/binding.js';
import { bindFunction, namesRedefinedIn } from './bind-functions.js';
import type { SourceFile } from './read-fix.js';

/** A stored binding's functions, with their ids and extents as stored and their changes by today's rules. */
export async function reclassify(binding: Binding, sources: SourceFile[]): Promise<BoundFunction[]> {
  const contentOf = (side: Side, path: string): Buffer | undefined =>
    sources.find((source) => source.side === side && source.path === path)?.content;
  const code = binding.files.filter(({ role, renamed_from }) => role === 'code' && !renamed_from);
  const paths = new Set([...code.map(({ path }) => path), ...binding.functions.map(({ file }) => file)]);
  const files = await parseFiles(
    [...paths].map((path) => {
      const fixedPath = binding.files.find(({ renamed_from }) => renamed_from === path)?.path ?? path;
      const contents = [contentOf('vulnerable', path), contentOf('fixed', fixedPath)];
      const [before = '', after = ''] = contents.map((content) => content?.toString(encodingOf(...contents)));
      return { path, fixedPath, before, after };
    }),
  );
  followMoves(files);
  const redefined = namesRedefinedIn(files);
  const functions: BoundFunction[] = [];
  for (const stored of binding.functions) {
    const file = files.find(({ path }) => path === stored.file);
    // An older extent leaves out decorators, so the last line is what identifies a function.
    const found = file?.before.functions.find(
      ({ name, endLine }) => name === stored.name && endLine === stored.vulnerable.end_line,
    );
    const today = file && found && stored.fixed ? await bindFunction(file, found, redefined) : stored;
    functions.push({ ...stored, changes: today.changes });
  }
  return functions;
}
