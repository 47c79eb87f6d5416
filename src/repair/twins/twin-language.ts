import type { SyntaxNode } from '../../code/index.js';

/** Where twins write what they see of the checks, in the sandbox: one JSON `[check, answer]` a line. */
export const OBSERVATIONS = '/tmp/.checks';

/**
 * What each test of a twin file does.
 * - `live`: runs its body, and then fails.
 * - `failing`: fails without its body.
 * - `passing`: passes without its body.
 */
export type TwinMode = 'live' | 'failing' | 'passing';

/** Replaces the text from `start` up to `end`. */
export interface TextEdit {
  start: number;
  end: number;
  text: string;
  /** The name of the test that this edit turns into a twin, where the source spells it out. */
  test?: string;
}

/** The edits that turn a file of tests into its twin. They keep every test's name. None if it has no test. */
export type TwinLanguage = (root: SyntaxNode, source: string, mode: TwinMode) => TextEdit[];

export function insertAt(index: number, text: string): TextEdit {
  return { start: index, end: index, text };
}

export function nodesOf(root: SyntaxNode, ...types: string[]): SyntaxNode[] {
  return root.descendantsOfType(types).filter((node) => node !== null);
}

export function fieldText(node: SyntaxNode | null | undefined, field: string): string {
  return node?.childForFieldName(field)?.text ?? '';
}

export function contains(outer: SyntaxNode, inner: SyntaxNode): boolean {
  return outer.id !== inner.id && outer.startIndex <= inner.startIndex && inner.endIndex <= outer.endIndex;
}

/** The tests that hold no other. A parent keeps its body, or its subtests would not run. */
export function innermost(tests: readonly SyntaxNode[]): SyntaxNode[] {
  return tests.filter((test) => !tests.some((other) => contains(test, other)));
}
