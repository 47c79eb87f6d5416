import {
  type Edge,
  operatorOf,
  type ParsedFunction,
  type ParsedNode,
  subtreeEnds,
  syntaxEdges,
} from './parsed-function.js';
import { reachingDefinitions } from './reaching-definitions.js';
import { type StatementFlow, statementFlow } from './statement-flow.js';

/** What the graph detectors read. `graphs.py` declares the same type. */
export interface FunctionGraph {
  /** Of each node: its operator, its control structure, or else Joern's label. */
  kinds: string[];
  /** The function's names, literals and operators, in the order of the nodes. */
  tokens: string[];
  /** For each node, the range of `tokens` that it and its descendants hold. */
  spans: [start: number, end: number][];
  syntax: Edge[];
  control: Edge[];
  data: Edge[];
  /** From each leaf to the next. */
  order: Edge[];
  flow: StatementFlow;
}

const TOKEN = /\w+|[^\w\s]/g;
/** Keeps a long string from outweighing the code around it. */
const MAX_NODE_TOKENS = 8;
/** Their code is more than themselves: a label's is the statement after it too. */
const NAMED_ONLY = ['JUMP_TARGET', 'BLOCK', 'CALL', 'METHOD'];

export function functionGraph(parsed: ParsedFunction): FunctionGraph {
  const { nodes, control } = parsed;
  const ends = subtreeEnds(nodes);
  const tokens: string[] = [];
  const starts = nodes.map((node) => {
    const start = tokens.length;
    tokens.push(...tokensOf(node));
    return start;
  });
  const leaves = [...nodes.keys()].filter((index) => ends[index] === index + 1);
  return {
    kinds: nodes.map(
      (node) => operatorOf(node) ?? (node.kind === 'CONTROL_STRUCTURE' ? node.name : node.kind),
    ),
    tokens,
    spans: starts.map((start, index) => [start, starts[ends[index] as number] ?? tokens.length]),
    syntax: syntaxEdges(nodes),
    control,
    data: reachingDefinitions(parsed),
    order: leaves.slice(1).map((leaf, before): Edge => [leaves[before] as number, leaf]),
    flow: statementFlow(parsed),
  };
}

function tokensOf(node: ParsedNode): string[] {
  const text = operatorOf(node) ?? (NAMED_ONLY.includes(node.kind) ? node.name : node.code || node.name);
  return (text.match(TOKEN) ?? []).slice(0, MAX_NODE_TOKENS);
}
