import {
  type Edge,
  isAssignment,
  operatorOf,
  type ParsedFunction,
  reachable,
  syntaxEdges,
  targetsOf,
} from './parsed-function.js';

const DECLARATIONS = ['METHOD_PARAMETER_IN', 'LOCAL'];
const ENTRY = 0;

interface Definition {
  node: number;
  /** Where it stands in the control flow. */
  at: number;
  /** A write through `&x`, or to one of an array's elements, may leave the earlier value in place. */
  certain: boolean;
}

/**
 * An edge from each definition of a place to each use that it reaches with no other definition between.
 * A declaration counts as a definition at the entry, so a use that it reaches may be of an unset variable.
 * A definition counts even if no path leads to it, since a macro's loop can make live code look dead.
 * Joern's own pass also links a use to the next use, and takes five times as long as its parser.
 */
export function reachingDefinitions(parsed: ParsedFunction): Edge[] {
  const { nodes, control } = parsed;
  const children = targetsOf(nodes, syntaxEdges(nodes));
  const places = placesOf(parsed, children);
  const definitions = new Map<string, Definition[]>();
  const overwritten = new Set<number>();
  const define = (target: number, definition: Definition): void => {
    const place = places[target];
    if (place === undefined) return;
    const certain = definition.certain && !place.includes('[]');
    definitions.set(place, [...(definitions.get(place) ?? []), { ...definition, certain }]);
  };
  for (const [index, node] of nodes.entries()) {
    const target = children[index]?.[0] ?? -1;
    if (DECLARATIONS.includes(node.kind)) define(index, { node: index, at: ENTRY, certain: true });
    else if (isAssignment(node)) define(target, { node: index, at: index, certain: true });
    else if (operatorOf(node) === 'addressOf') define(target, { node: index, at: index, certain: false });
    if (operatorOf(node) === 'assignment') overwritten.add(target);
  }

  const next = targetsOf(nodes, control);
  return [...definitions].flatMap(([place, ofPlace]) => {
    const kills = new Set(ofPlace.filter(({ certain }) => certain).map(({ at }) => at));
    return ofPlace.flatMap(({ node, at }) =>
      [...reachable(next, at, (reached) => kills.has(reached))]
        .filter((reached) => places[reached] === place && !overwritten.has(reached))
        .map((use): Edge => [node, use]),
    );
  });
}

/** The storage that each node names: a variable, or a field, target or element of one. Aliases are not followed. */
function placesOf({ nodes, declarations }: ParsedFunction, children: number[][]): (string | undefined)[] {
  const declarationOf = new Map(declarations);
  const places: (string | undefined)[] = nodes.map(() => undefined);
  // Children come after their parents, so going backwards meets each operand first.
  for (const [index, node] of [...nodes.entries()].reverse()) {
    const [first = -1, second = -1] = children[index] ?? [];
    const [base, operator] = [places[first], operatorOf(node) ?? ''];
    if (DECLARATIONS.includes(node.kind)) places[index] = `#${index}`;
    else if (node.kind === 'IDENTIFIER') places[index] = `#${declarationOf.get(index) ?? node.name}`;
    else if (base === undefined) continue;
    else if (/fieldAccess$/i.test(operator)) places[index] = `${base}.${nodes[second]?.code}`;
    else if (/indexAccess$/i.test(operator)) places[index] = `${base}[]`;
    else if (operator === 'indirection') places[index] = `${base}*`;
  }
  return places;
}
