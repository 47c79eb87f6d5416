import type { SyntaxNode } from '../syntax-tree.js';

/** A statement that writes a message. */
export interface Message {
  /**
   * `log`: it writes to a log and does nothing else. `output`: it writes to the program's own output
   * and does nothing else. `doubtful`: it looks like either, and may do more.
   */
  kind: 'log' | 'output' | 'doubtful';
  /** What it calls, with the level or stream. */
  channel: string;
  /** Each value that it shows, with the conversion that shows it. */
  values: string[];
}

/** A variable of a function, and the offsets between which its name means that variable. */
export interface Local {
  name: string;
  start: number;
  end: number;
}

/** What a file defines outside its functions. Two with one `text` mean the same. */
export interface FileDefinition {
  text: string;
  names: string[];
  /** It changes the meaning of every function in the file, as `'use strict'` does. */
  wholeFile?: boolean;
  /** Code that did not change can come to use it as soon as it is added. */
  captures: boolean;
}

/** Where a function stands. */
export interface Surroundings {
  fileText: string;
  functionName: string;
  /** The tokens of the function's signature. */
  signature: string[];
}

/** What one language says cannot change what a function does. Whatever its rules do not name can. */
export interface InertRules {
  /** Types of node that are one token, with all their spaces. */
  literals: string[];
  /** Whether line breaks or indentation can give equal tokens another meaning. */
  layoutMatters: boolean;
  /** Whether macros can derail the grammar, so that a signature is read from its tokens. */
  hasMacros: boolean;
  /** A statement that does nothing, to stand in place of one that is taken out. */
  emptyStatement: string;
  /** Whether the statement does nothing. */
  isIdle(statement: SyntaxNode, around: Surroundings): boolean;
  /** Whether the braces of this block may be left out. */
  hasOptionalBraces(block: SyntaxNode, around: Surroundings): boolean;
  /** One spelling for the tokens of statements that mean the same. */
  respell(tokens: string[]): string[];
  messageOf(statement: SyntaxNode, around: Surroundings): Message | undefined;
  /** Whether the expression only reads. */
  isPure(expression: SyntaxNode): boolean;
  /** The variables of a function whose names nothing outside it can see. */
  localsOf(functionNode: SyntaxNode, around: Surroundings): Local[];
  /** Whether the token names a variable, and not a field, a label or a keyword argument. */
  isVariable(token: SyntaxNode): boolean;
  /** Given the tokens before the `=`, whether the variable holds a result exactly as it is returned. */
  keepsResult(target: string[], around: Surroundings): boolean;
  /** What a file defines outside its functions. */
  definitions: TreeDefinitions | TextDefinitions;
}

interface TreeDefinitions {
  from: 'tree';
  /** `textOf` gives a node's tokens without those of the file's functions. */
  read(root: SyntaxNode, textOf: (node: SyntaxNode) => string): FileDefinition[];
}

interface TextDefinitions {
  from: 'text';
  /** `text` is the file without its functions and comments. */
  read(text: string): FileDefinition[];
}
