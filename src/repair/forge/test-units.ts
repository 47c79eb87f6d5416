import { type Language, languageOf, type SyntaxNode } from '../../code/index.js';

/** Whether a node of a file of tests can be taken out, and leave the rest well formed. */
type IsUnit = (node: SyntaxNode, parent: SyntaxNode) => boolean;

const calls = (node: SyntaxNode, name: RegExp): boolean =>
  node.type === 'expression_statement' &&
  name.test(node.firstChild?.childForFieldName('function')?.text ?? '');

const isOneOfSeveral = (node: SyntaxNode, parent: SyntaxNode): boolean =>
  parent.childrenForFieldName('name').filter((name) => name !== null).length > 1 &&
  parent.childrenForFieldName('name').some((name) => name?.id === node.id);

const script: IsUnit = (node) =>
  node.type === 'import_specifier' || calls(node, /^(\w+\.)?(test|it|describe)\b/);

/** Each language's units beside the statements at the top of a file. */
const UNITS: Partial<Record<Language, IsUnit>> = {
  go: (node, parent) =>
    (node.type === 'import_spec' && parent.type === 'import_spec_list') ||
    calls(node, /^(\w+\.)?(It|Specify|Context|When|Describe\w*|Convey)$|^t\.Run$/),
  python: (node, parent) =>
    parent.type === 'import_from_statement'
      ? isOneOfSeveral(node, parent)
      : parent.parent?.type === 'class_definition' && parent.type === 'block',
  javascript: script,
  typescript: script,
  java: (_node, parent) => parent.type === 'class_body' && parent.parent?.type === 'class_declaration',
  rust: (_node, parent) =>
    parent.type === 'use_list' ||
    (parent.type === 'declaration_list' && /^(mod|impl)_item$/.test(parent.parent?.type ?? '')),
};

/** A test, a helper or an import, with the attributes above it and any comma after it. */
export interface Unit {
  start: number;
  end: number;
  /** The same for the unit's other revision. */
  key: string;
  /** What has to stand in its place. */
  filler: string;
}

export function hasUnits(path: string): boolean {
  const language = languageOf(path);
  return language !== undefined && language in UNITS;
}

/** The smallest unit that holds a node. */
export function unitAround(path: string, inner: SyntaxNode): Unit | undefined {
  const isUnit = UNITS[languageOf(path) as Language];
  for (let node = inner; node.parent; node = node.parent) {
    if (node.isNamed && (!node.parent.parent || isUnit?.(node, node.parent))) return unitOf(path, node);
  }
  return undefined;
}

/** Every unit of a file, outer ones first. */
export function unitsIn(path: string, root: SyntaxNode): Unit[] {
  const isUnit = UNITS[languageOf(path) as Language];
  const under = (parent: SyntaxNode): Unit[] =>
    parent.namedChildren.flatMap((node) =>
      node
        ? [...(parent.id === root.id || isUnit?.(node, parent) ? [unitOf(path, node)] : []), ...under(node)]
        : [],
    );
  return under(root);
}

function unitOf(path: string, node: SyntaxNode): Unit {
  let first = node;
  while (first.previousNamedSibling?.type === 'attribute_item') first = first.previousNamedSibling;
  const comma = node.nextSibling?.type === ',' ? node.nextSibling : undefined;
  const earlierComma = !comma && node.previousSibling?.type === ',' ? node.previousSibling : undefined;
  const isPythonStatement = languageOf(path) === 'python' && !comma && !earlierComma;
  return {
    start: (earlierComma ?? first).startIndex,
    end: (comma ?? node).endIndex,
    key: keyOf(node),
    filler: isPythonStatement ? 'pass' : '',
  };
}

function keyOf(node: SyntaxNode): string {
  const names: string[] = [];
  for (let outer = node.parent; outer; outer = outer.parent)
    names.push(outer.childForFieldName('name')?.text ?? '');
  const definition = node.childForFieldName('definition') ?? node;
  const name = /import/.test(node.type) ? undefined : definition.childForFieldName('name')?.text;
  const own = name
    ? `${definition.childForFieldName('receiver')?.text ?? ''}${name}`
    : node.text.split('\n')[0];
  return [own, ...names.filter(Boolean)].join(' ');
}
