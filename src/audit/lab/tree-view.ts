import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isInlineTest, pathRoles, withoutCComments } from '../../code/index.js';
import type { ComposedTree, Composition } from '../source/compose-tree.js';
import { isDriverCode, isUnder } from '../source/file-roles.js';
import type { TreeView } from './findings.js';

const PRIVATE_HEADER = /(^|[/_.-])(internal|private|priv|impl|int)[/_.-]/i;

/** Tells the project's code from a driver's. `root` is the parent commit's tree. */
export function treeViews(root: string, { binding, driver }: Composition): (tree: ComposedTree) => TreeView {
  const read = (path: string): string =>
    lstatSync(join(root, path), { throwIfNoEntry: false })?.isFile()
      ? readFileSync(join(root, path), 'latin1')
      : '';
  const partOf = (path: string): string | undefined => binding.files.find((file) => file.path === path)?.role;
  const files = filesUnder(root);
  const roleOf = pathRoles({ files });
  const isDriver = (path: string): boolean =>
    driver.has(path) ||
    isUnder(path, binding.test_paths) ||
    partOf(path) === 'test' ||
    (partOf(path) !== 'code' && isDriverCode(path, () => read(path), roleOf));
  const isShipped = (path: string): boolean =>
    binding.files.some((file) => file.path === path) || existsSync(join(root, path));
  const added = [
    ...binding.files.filter(({ status }) => status === 'added').map(({ path }) => path),
    ...driver.keys(),
  ];
  let declared: Set<string> | undefined;
  const declaredInHeader = (symbol: string): boolean => {
    // A kernel's headers are all for its own use.
    if (binding.ecosystem) return false;
    declared ??= new Set(
      files
        .filter(
          (path) => /\.(h|hh|hpp|hxx)(\.in)?$/.test(path) && !PRIVATE_HEADER.test(path) && !isDriver(path),
        )
        .flatMap((path) => withoutCComments(read(path)).match(/\w+(?=\)?\s*\()/g) ?? []),
    );
    return declared.has(symbol);
  };
  return (tree) => {
    const textOf = (path: string): string => tree.files.get(path)?.content.toString('latin1') ?? read(path);
    const inTest = (path: string, line: number): boolean => {
      const text = textOf(path);
      return isInlineTest(path, text, text.split('\n', line).join('\n').length - 1);
    };
    return {
      placements: tree.placements,
      paths: [...files, ...added],
      read: textOf,
      isDriver: (path, line) => isDriver(path) || inTest(path, line),
      isShipped,
      declaredInHeader,
    };
  };
}

/** All but folders, sorted. Links are not followed. */
export function filesUnder(root: string, folder: string = ''): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true })
    .flatMap((entry) => {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      return entry.isDirectory() ? filesUnder(root, path) : [path];
    })
    .sort();
}
