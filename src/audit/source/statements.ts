import { type CodeFunction, languageOf, type SyntaxNode, withSyntaxTree } from '../../code/index.js';

/** A simple statement, the head of a compound one, or the `end` of a compound one. */
export interface Statement {
  type: 'signature' | 'if' | 'head' | 'simple' | 'end';
  tokens: string[];
  lines: number[];
  /** For the first head of a compound statement: its own `end`. */
  end?: Statement;
}

const BLOCK = /^(compound_statement|statement_block|block|switch_body)$/;
const COMPOUND =
  /^((if|for|for_in|while|do|switch|case|labeled|try|with|match)_statement|for_range_loop|(else|elif|catch|except|finally|case)_clause|switch_(case|default)|preproc_(if|ifdef|else|elif|elifdef))$/;
const STATEMENT = /_statement$|^(declaration|lexical_declaration|variable_declaration|preproc_(def|call))$/;
const LITERAL = /^(string|string_literal|char_literal|raw_string_literal|regex|system_lib_string)$/;

/** A function as a flat list, with no comments, layout or optional braces: what is left is what it does. */
export function statementsOf(path: string, fileText: string, code: CodeFunction): Promise<Statement[]> {
  const language = languageOf(path);
  if (language !== 'c' && language !== 'cpp') {
    return withSyntaxTree(path, fileText, (root) => {
      const node = root.descendantForIndex(code.startOffset, code.endOffset) ?? root;
      const body = node.childForFieldName('body');
      const head = node.children.filter((child) => child.id !== body?.id);
      return [statement('signature', head, 1), ...(body ? flatten(body, 1) : [])];
    });
  }
  // Macros in a signature derail the grammar, so the body is parsed behind a plain one.
  const uncommented = code.text.replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, (comment) => comment.replace(/./g, ' '));
  const brace = Math.max(0, uncommented.indexOf('{'));
  const head = uncommented.slice(0, brace);
  const bodyLine = code.startLine + head.split('\n').length - 1;
  const signature: Statement = {
    type: 'signature',
    tokens: head.match(/\w+|\S/g) ?? [],
    lines: range(code.startLine, bodyLine),
  };
  return withSyntaxTree(path, `void f() ${code.text.slice(brace)}`, (root) => [
    signature,
    ...root.children.flatMap((node) => flatten(node.childForFieldName('body') ?? node, bodyLine)),
  ]);
}

function flatten(node: SyntaxNode, firstLine: number): Statement[] {
  if (node.type === 'comment') return [];
  if (BLOCK.test(node.type)) {
    return node.children
      .filter(({ type }) => type !== '{' && type !== '}')
      .flatMap((child) => [...flatten(child, firstLine), ...(BLOCK.test(child.type) ? [endMark()] : [])]);
  }
  if (!COMPOUND.test(node.type)) {
    const simple = statement('simple', [node], firstLine);
    return simple.tokens.length > 0 ? [simple] : [];
  }
  const statements: Statement[] = [];
  let head: SyntaxNode[] = [];
  const closeHead = (): void => {
    const opensIf = statements.length === 0 && /^(if_statement|elif_clause)$/.test(node.type);
    const made = statement(opensIf ? 'if' : 'head', head, firstLine);
    if (made.tokens.length > 0) statements.push(made);
    head = [];
  };
  for (const [index, child] of node.children.entries()) {
    const inHead = /^(initializer|condition)$/.test(node.fieldNameForChild(index) ?? '');
    if (inHead || ![BLOCK, COMPOUND, STATEMENT].some((type) => type.test(child.type))) head.push(child);
    else {
      closeHead();
      statements.push(...flatten(child, firstLine));
    }
  }
  closeHead();
  const end = endMark();
  if (statements[0]) statements[0].end = end;
  return [...statements, end];
}

function endMark(): Statement {
  return { type: 'end', tokens: [], lines: [] };
}

function statement(type: Statement['type'], nodes: SyntaxNode[], firstLine: number): Statement {
  const leaves = nodes.flatMap(leavesOf);
  const tokens = leaves.map(({ text }) => text.trim()).filter(Boolean);
  if (tokens.at(-1) === ';') tokens.pop();
  const [first, last] = [leaves[0], leaves.at(-1)];
  const lines =
    first && last ? range(first.startPosition.row + firstLine, last.endPosition.row + firstLine) : [];
  return { type, tokens, lines };
}

function leavesOf(node: SyntaxNode): SyntaxNode[] {
  if (node.type === 'comment') return [];
  return node.childCount === 0 || LITERAL.test(node.type) ? [node] : node.children.flatMap(leavesOf);
}

export function range(first: number, last: number): number[] {
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);
}
