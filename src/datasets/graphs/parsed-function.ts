/** The indexes of two nodes. */
export type Edge = [from: number, to: number];

export interface ParsedNode {
  /** Joern's label, such as `CALL` or `IDENTIFIER`. */
  kind: string;
  /** Of the variable, the callee or the control structure. An operator is a call, as `<operator>.addition`. */
  name: string;
  /** Only a leaf has it. */
  code: string;
  type: string;
  line: number;
  /** -1 for node 0, which is the function. */
  parent: number;
}

/** What `ExportGraphs.java` prints for a function. */
export interface ParsedFunction {
  file: string;
  /** In source order, each before its children. */
  nodes: ParsedNode[];
  /** Between expressions, in the order of evaluation. */
  control: Edge[];
  /** From an identifier to its declaration. */
  declarations: Edge[];
}

/** Joern spells the prefix of a few operators in the plural. */
const OPERATOR = /^<operators?>\.(.+)$/;
const ASSIGNING = /^assignment|^(pre|post)(In|De)crement$/;

export function operatorOf({ name }: ParsedNode): string | undefined {
  return name.match(OPERATOR)?.[1];
}

/** Whether the node assigns to its first child. */
export function isAssignment(node: ParsedNode): boolean {
  return ASSIGNING.test(operatorOf(node) ?? '');
}

/** For each node, the nodes that its edges lead to. */
export function targetsOf(nodes: readonly unknown[], edges: readonly Edge[]): number[][] {
  const targets = nodes.map((): number[] => []);
  for (const [from, to] of edges) targets[from]?.push(to);
  return targets;
}

export function syntaxEdges(nodes: readonly ParsedNode[]): Edge[] {
  return nodes.map(({ parent }, index): Edge => [parent, index]).slice(1);
}

/** For each node, the index after its last descendant. */
export function subtreeEnds(nodes: readonly ParsedNode[]): number[] {
  const ends = nodes.map((_, index) => index + 1);
  for (const [parent, child] of syntaxEdges(nodes).reverse())
    ends[parent] = Math.max(ends[parent] as number, ends[child] as number);
  return ends;
}

/** The nodes that paths from `start` reach. A path ends with the first node at which it `stops`. */
export function reachable(targets: number[][], start: number, stops: (node: number) => boolean): Set<number> {
  const reached = new Set(targets[start]);
  // Iterating a set also visits what is added on the way.
  for (const node of reached) if (!stops(node)) for (const next of targets[node] ?? []) reached.add(next);
  return reached;
}
