import {
  type Edge,
  isAssignment,
  operatorOf,
  type ParsedFunction,
  type ParsedNode,
  reachable,
  subtreeEnds,
  targetsOf,
} from './parsed-function.js';

/** DeepDFA's abstract facts of a definition. Several of one kind are sorted and joined by spaces. */
type Facts = [calls: string, type: string, literals: string, operators: string];

/** The control flow between statements and conditions, which is what DeepDFA reads. */
export interface StatementFlow {
  /** Null for a statement that defines nothing. */
  facts: (Facts | null)[];
  edges: Edge[];
}

const HOLDS_STATEMENTS = ['METHOD', 'BLOCK', 'CONTROL_STRUCTURE'];

export function statementFlow({ nodes, control }: ParsedFunction): StatementFlow {
  const inFlow = new Set([0, ...control.flat()]);
  const isStatement = (node: ParsedNode): boolean =>
    isAssignment(node) || HOLDS_STATEMENTS.includes(nodes[node.parent]?.kind ?? 'METHOD');
  const statements = [...nodes.entries()].filter(([index, node]) => inFlow.has(index) && isStatement(node));
  const numbers = new Map(statements.map(([index], number) => [index, number]));
  const [next, ends] = [targetsOf(nodes, control), subtreeEnds(nodes)];
  return {
    facts: statements.map(([index, node]) =>
      isAssignment(node) ? factsOf(nodes.slice(index + 1, ends[index])) : null,
    ),
    edges: statements.flatMap(([index], from) =>
      [...reachable(next, index, (node) => numbers.has(node))]
        .filter((node) => numbers.has(node))
        .map((node): Edge => [from, numbers.get(node) as number]),
    ),
  };
}

/** As in DeepDFA's code, the type is that of the variable on the left, and `*` is no operator. */
function factsOf(operands: readonly ParsedNode[]): Facts {
  const joined = (words: (string | undefined)[]): string =>
    [...new Set(words.filter(Boolean))].sort().join(' ');
  const calls = operands.filter(({ kind }) => kind === 'CALL');
  return [
    joined(calls.filter((call) => operatorOf(call) === undefined).map(({ name }) => name)),
    operands.find(({ kind }) => kind === 'IDENTIFIER')?.type ?? '',
    joined(operands.filter(({ kind }) => kind === 'LITERAL').map(({ code }) => code)),
    joined(calls.map(operatorOf).filter((operator) => operator !== 'indirection')),
  ];
}
