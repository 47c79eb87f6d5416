import { inlineTests, isInlineTest, type SyntaxNode, withSyntaxTree } from '../../code/index.js';
import { hasUnits, type Unit, unitAround, unitsIn } from './test-units.js';

/** What keeps a file of tests from loading. */
export interface Obstacles {
  /** Names that the code under test lacks. */
  names: readonly string[];
  /** Where a compiler found errors. Both count from 1. */
  places: readonly { line: number; column: number }[];
}

/**
 * A file of tests without the tests, helpers and imports that meet an obstacle. One that `before`, the
 * file's earlier revision, has in another form gets that form back. In a file of source, only tests change.
 */
export async function trimTests(
  { path, text, before, isSource }: { path: string; text: string; before: string; isSource: boolean },
  { names, places }: Obstacles,
): Promise<string> {
  if (!hasUnits(path) || (isSource && inlineTests(path, text).length === 0)) return text;
  const old = await withSyntaxTree(path, before, (root) => unitsIn(path, root));
  const units = await withSyntaxTree(path, text, (root) => {
    const atPlaces = places.flatMap(
      ({ line, column }) => root.descendantForPosition({ row: line - 1, column: column - 1 }) ?? [],
    );
    // A library's type may have a field of the same name, so one counts only in a form that a compiler refused.
    const refused = new Set(atPlaces.map((node) => node.parent?.text));
    const mentions = mentionsOf(root, names).filter(
      (node) => node.type !== 'field_identifier' || refused.has(node.parent?.text),
    );
    return [...mentions, ...atPlaces].flatMap((node) => unitAround(path, node) ?? []);
  });
  const outermost: Unit[] = [];
  for (const unit of units.sort((a, b) => a.start - b.start || b.end - a.end)) {
    // Two neighbours in a list may both claim the comma between them. The second goes in a later round.
    const overlaps = unit.start < (outermost.at(-1)?.end ?? 0);
    if (!overlaps && (!isSource || isInlineTest(path, text, unit.end - 1))) outermost.push(unit);
  }
  return outermost.reduceRight((rest, { start, end, key, filler }) => {
    const twins = old
      .filter((other) => other.key === key)
      .map((other) => before.slice(other.start, other.end));
    const earlier = twins.length === 1 && twins[0] !== text.slice(start, end) ? twins[0] : undefined;
    return rest.slice(0, start) + (earlier ?? filler) + rest.slice(end);
  }, text);
}

function mentionsOf(node: SyntaxNode, names: readonly string[]): SyntaxNode[] {
  if (!names.some((name) => node.text.includes(name))) return [];
  if (/identifier$/.test(node.type) && names.includes(node.text)) return [node];
  // A script names a new module in the string of its import.
  if (node.type === 'import_statement') {
    const module = node.childForFieldName('source')?.text.match(/([\w-]+)(\.\w+)?['"]$/)?.[1];
    if (module && names.includes(module)) return [node];
  }
  return node.namedChildren.flatMap((child) => (child ? mentionsOf(child, names) : []));
}
