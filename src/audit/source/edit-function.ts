import { encodingOf } from '../../cases/index.js';
import type { ComposedTree, Placement } from './compose-tree.js';

export interface FunctionEdit {
  id: string;
  /** The text to replace, and the line of the upstream revision on which it begins. */
  from: string;
  line: number;
  to: string;
}

/** The tree with one passage of a function replaced. The lines after it keep their upstream numbers. */
export function editFunction(tree: ComposedTree, { id, from, line, to }: FunctionEdit): ComposedTree {
  const files = new Map(tree.files);
  let { placements } = tree;
  for (const { file, shift } of tree.placements.filter((placement) => placement.id === id)) {
    const source = files.get(file);
    if (!source) continue;
    const encoding = encodingOf(source.content);
    const lines = source.content.toString(encoding).split('\n');
    const at = line - shift;
    const rest = lines.splice(at - 1).join('\n');
    if (!rest.includes(from)) throw new Error(`${file}:${at} does not hold the text of ${id}`);
    const text = [...lines, rest.replace(from, () => to)].join('\n');
    files.set(file, { ...source, content: Buffer.from(text, encoding) });
    const grown = to.split('\n').length - from.split('\n').length;
    placements = placements.map((one) => (one.file === file ? moved(one, { id, at, grown }) : one));
  }
  return { ...tree, files, placements };
}

function moved(
  placement: Placement,
  { id, at, grown }: { id: string; at: number; grown: number },
): Placement {
  const { startLine, endLine, shift } = placement;
  if (endLine < at) return placement;
  const follows = startLine > at;
  return {
    ...placement,
    startLine: follows ? startLine + grown : startLine,
    endLine: endLine + grown,
    shift: follows || placement.id === id ? shift - grown : shift,
  };
}
