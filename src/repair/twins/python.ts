import type { SyntaxNode } from '../../code/index.js';
import { readAsset } from '../../host/index.js';
import { calledNames } from './called-names.js';
import {
  contains,
  fieldText,
  insertAt,
  nodesOf,
  OBSERVATIONS,
  type TextEdit,
  type TwinLanguage,
} from './twin-language.js';

const PYTEST_CHECK = /^(pytest\.)?(raises|warns)$|^pytest\.(fail|xfail)$/;
const UNITTEST_CHECK = /^self\.(assert[A-Z]\w*|fail)$/;
const MAX_LITERALS = 4;
const COMPUTED = [
  'identifier',
  'call',
  'attribute',
  'subscript',
  'await',
  'list',
  'tuple',
  'parenthesized_expression',
];

/** pytest and unittest. Each test's body goes into a `with` block of `assets/repair/twins/probe.py`. */
export const pythonTwins: TwinLanguage = (root, source, mode) => {
  const functions = nodesOf(root, 'function_definition');
  const tests = functions.filter(
    (node) =>
      fieldText(node, 'name').startsWith('test') &&
      !functions.some((other) => contains(other, node)) &&
      !isFixture(node),
  );
  const start = root.namedChildren.find((node) => node && !mustComeFirst(node));
  if (!start || tests.length === 0) return [];
  const inHelpers = nodesOf(root, 'call').filter((call) => !tests.some((test) => contains(test, call)));
  const edits = tests.flatMap((test) => {
    const calls = [...nodesOf(test, 'call'), ...inHelpers];
    const opening = `with _Twin(${checksIn(calls)}, ${literalsIn(test)}):`;
    if (mode === 'live') return wrapBody(test, source, opening, true);
    return wrapBody(test, source, mode === 'failing' ? opening : 'if True:', false);
  });
  const probe = readAsset('repair/twins/probe.py')
    .replace('{observations}', OBSERVATIONS)
    .replace('{called}', calledNames(root).join(' '))
    .replace('{named}', [...new Set(source.match(/\b[A-Z]\w*/g))].join(' '));
  const watched = mode === 'live' ? comparedValues(root) : [];
  return [
    insertAt(start.startIndex, `${probe}\n\n`),
    ...edits,
    ...watched.flatMap((node) => [
      insertAt(node.startIndex, ' _Twin.compared('),
      insertAt(node.endIndex, ')'),
    ]),
  ];
};

/** The computed values that the checks compare. Source could answer with one that equals anything. */
function comparedValues(root: SyntaxNode): SyntaxNode[] {
  const comparisons = nodesOf(root, 'assert_statement').flatMap((node) =>
    nodesOf(node, 'comparison_operator'),
  );
  const argumentLists = nodesOf(root, 'call')
    .filter((call) => UNITTEST_CHECK.test(fieldText(call, 'function')))
    .flatMap((call) => call.namedChildren.filter((node) => node?.type === 'argument_list'));
  return [...comparisons, ...argumentLists]
    .flatMap((parent) => parent?.namedChildren ?? [])
    .flatMap((node) => (node && COMPUTED.includes(node.type) ? node : []));
}

function isFixture({ parent }: SyntaxNode): boolean {
  const decorators = parent?.type === 'decorated_definition' ? parent.namedChildren : [];
  return decorators.some((node) => node?.type === 'decorator' && node.text.includes('fixture'));
}

function mustComeFirst(node: SyntaxNode): boolean {
  const isDocstring = node.type === 'expression_statement' && node.firstChild?.type === 'string';
  return isDocstring || ['comment', 'future_import_statement'].includes(node.type);
}

/** Each check is looked up when it is probed, in the test's own scope. */
function checksIn(calls: readonly SyntaxNode[]): string {
  const names = calls
    .map((call) => fieldText(call, 'function'))
    .filter((name) => PYTEST_CHECK.test(name) || UNITTEST_CHECK.test(name));
  return `[${[...new Set(names)].map((name) => `("${name}", lambda: ${name})`).join(', ')}]`;
}

function literalsIn(test: SyntaxNode): string {
  const plain = nodesOf(test, 'string').filter(({ text }) => /^["'][^\n]{1,200}$/.test(text));
  return `[${[...new Set(plain.map(({ text }) => text))].slice(0, MAX_LITERALS).join(', ')}]`;
}

function wrapBody(test: SyntaxNode, source: string, opening: string, keepsBody: boolean): TextEdit[] {
  const body = test.childForFieldName('body');
  if (!body) return [];
  const lead = (node: SyntaxNode): string =>
    source.slice(source.lastIndexOf('\n', node.startIndex - 1) + 1, node.startIndex);
  const isOneLine = lead(body).trim() !== '';
  const indent = isOneLine ? `${lead(test)}    ` : lead(body);
  const head = `${isOneLine ? `\n${indent}` : ''}${opening}\n${indent}    `;
  const name = fieldText(test, 'name');
  if (!keepsBody) return [{ start: body.startIndex, end: body.endIndex, text: `${head}pass`, test: name }];
  const strings = nodesOf(body, 'string');
  const deeper = [...source.slice(body.startIndex, body.endIndex).matchAll(new RegExp(`\\n${indent}`, 'g'))]
    .map((lineStart) => body.startIndex + lineStart.index)
    .filter((index) => !strings.some((node) => node.startIndex < index && index < node.endIndex))
    .map((index) => insertAt(index + 1 + indent.length, '    '));
  return [{ ...insertAt(body.startIndex, head), test: name }, ...deeper];
}
