import { posix } from 'node:path';
import { rulesOf } from './languages/rules-of.js';
import { withSyntaxTree } from './syntax-tree.js';

/** Whether the file at `path`, which holds `text`, imports or includes `target`. */
export async function importsFile(path: string, text: string, target: string): Promise<boolean> {
  const rules = rulesOf(path);
  if (!rules) return false;
  const withoutExtension = target.replace(/\.\w+$/, '');
  const spellings = [target, withoutExtension, withoutExtension.replace(/\/(index|__init__)$/, '')];
  const imports = await withSyntaxTree(path, text, rules.importsOf);
  return imports.some((imported) =>
    spellings.some((spelling) => {
      if (imported.startsWith('.')) return posix.join(posix.dirname(path), imported) === spelling;
      // A bare name is looked for beside the importer or at a root; a longer one below any folder.
      const roots = imported.includes('/') ? undefined : [posix.dirname(path), '.', 'src', 'lib'];
      return roots
        ? roots.some((root) => posix.join(root, imported) === spelling)
        : `/${spelling}`.endsWith(`/${imported}`);
    }),
  );
}
