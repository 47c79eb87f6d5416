import type { SyntaxNode } from '../../code/index.js';
import { readAsset } from '../../host/index.js';
import { calledNames } from './called-names.js';
import {
  contains,
  fieldText,
  innermost,
  insertAt,
  nodesOf,
  OBSERVATIONS,
  type TextEdit,
  type TwinLanguage,
  type TwinMode,
} from './twin-language.js';

const TEST_CALL = /^(\w+\.)?(test|it|specify|tape|tap)(\.(only|concurrent|serial|each\b.*))*$/s;
const CHECK_LIBRARY =
  /^['"](node:)?(assert(\/strict)?|power-assert|uvu\/assert|chai|should|expect(\.js)?|tap)['"]$/;
/** A helper, or a script that may end well before its last line or in spite of it. */
const NO_PLAIN_SCRIPT = /^\s*(export|(module\.)?exports)\b|\bprocess\.on|^(if .*)?return\b|^#!/m;
const MAX_LITERALS = 4;

/** node:test, Jest, Vitest, Mocha, tap and tape. Each test reports to `assets/repair/twins/probe.js`. */
export const javascriptTwins: TwinLanguage = (root, source, mode) => {
  const functions = nodesOf(root, 'arrow_function', 'function_expression', 'function_declaration');
  const passedByName = nodesOf(root, 'identifier')
    .filter((node) => isTest(node) && node.previousNamedSibling && !node.nextNamedSibling)
    .map(({ text }) => text);
  const tests = innermost(functions.filter((node) => isTest(node) || passedByName.includes(nameOf(node))));
  const libraries = ['assert', 'expect', ...importedChecks(root)];
  const chains = nodesOf(root, 'call_expression', 'member_expression').filter(endsChain);
  const inHelpers = chains.filter((chain) => !tests.some((test) => contains(test, chain)));
  const inTests = tests.flatMap((test) => {
    const parameters = parametersOf(test);
    // The parameters of `test.each` are data, whose methods may be the project's.
    const takesData = fieldText(test.parent?.parent, 'function').includes('.each');
    const own = chains.filter((chain) => contains(test, chain));
    const checks = checksAmong([...own, ...inHelpers], takesData ? libraries : [...libraries, ...parameters]);
    return wrapBody(test, checks, parameters, mode);
  });
  const edits = tests.length > 0 ? inTests : wrapScript(root, checksAmong(chains, libraries), mode);
  if (edits.length === 0) return [];
  const probe = readAsset('repair/twins/probe.js')
    .replace('{observations}', OBSERVATIONS)
    .replace('{called}', calledNames(root).join(' '));
  const start = source.startsWith('#!') ? source.indexOf('\n') + 1 : 0;
  // Jest reads its settings from the first comment, so a leading block comment stays first.
  const first = root.firstChild?.text.startsWith('/*') ? root.firstChild.endIndex : start;
  return [insertAt(first, '// @ts-nocheck\n'), ...edits, insertAt(source.length, `\n;${probe}`)];
};

function isTest({ parent }: SyntaxNode): boolean {
  return parent?.type === 'arguments' && TEST_CALL.test(fieldText(parent.parent, 'function'));
}

function nameOf(definition: SyntaxNode): string {
  const assigned = definition.parent?.type === 'variable_declarator';
  return fieldText(assigned ? definition.parent : definition, 'name');
}

function importedChecks(root: SyntaxNode): string[] {
  return nodesOf(root, 'import_statement', 'variable_declarator')
    .filter((node) => nodesOf(node, 'string').length === 1)
    .filter((node) => CHECK_LIBRARY.test(nodesOf(node, 'string')[0]?.text ?? ''))
    .flatMap((node) => nodesOf(node, 'identifier', 'shorthand_property_identifier_pattern'))
    .map(({ text }) => text)
    .filter((name) => name !== 'require');
}

function parametersOf(test: SyntaxNode): string[] {
  const list = test.childForFieldName('parameters')?.namedChildren ?? [test.childForFieldName('parameter')];
  return list
    .map((node) => node?.childForFieldName('pattern') ?? node)
    .flatMap((node) => (node?.type === 'identifier' ? node.text : []));
}

function endsChain({ parent }: SyntaxNode): boolean {
  return !['call_expression', 'member_expression'].includes(parent?.type ?? '');
}

/** The probes of those chains that start at one of `roots` and end in a known check. */
function checksAmong(chains: readonly SyntaxNode[], roots: readonly string[]): string[] {
  const known = readAsset('repair/twins/javascript-checks.txt').replace(/^#.*/gm, '').split(/\s+/);
  return [...new Set(chains.map(probeOf))].filter((probe) => {
    const names = probe.replace(/\([^)]*\)/g, '').split('.');
    const isCheck = roots.includes(names[0] ?? '') || probe.startsWith('$a.should.');
    return isCheck && known.includes(names.at(-1) ?? '');
  });
}

/** A check with its values left open: `expect($a).not.toBe($b)`, or `assert.equal($a, $b)`. */
function probeOf(chain: SyntaxNode): string {
  const [head = '', ...rest] = shapeOf(chain).split('()');
  if (head.startsWith('$a')) return [head, ...rest].join('($b)');
  if (rest.length === 0) return head;
  return rest.join('') === '' ? `${head}($a, $b)` : `${head}($a)${rest.join('($b)')}`;
}

function shapeOf(node: SyntaxNode | null): string {
  if (node?.type === 'call_expression') return `${shapeOf(node.childForFieldName('function'))}()`;
  if (node?.type !== 'member_expression') return node?.type === 'identifier' ? node.text : '?';
  const property = fieldText(node, 'property');
  return `${property === 'should' ? '$a' : shapeOf(node.childForFieldName('object'))}.${property}`;
}

/** The call that starts a twin. */
function twinCall(body: SyntaxNode, checks: string[], parameters: string[]): string {
  const probes = checks.map((check) => `[${JSON.stringify(check)}, ($a, $b) => ${check}]`);
  const owners = new Set(checks.flatMap((check) => check.match(/^[^$(.]+/) ?? []));
  const subjects = [...owners].map((name) => `["${name}", () => ${name}]`);
  const literals = [...new Set(nodesOf(body, 'string').map(({ text }) => text))].slice(0, MAX_LITERALS);
  return `$twin([${probes}], [${subjects}], [${literals}], [${parameters}])`;
}

function wrapBody(test: SyntaxNode, checks: string[], parameters: string[], mode: TwinMode): TextEdit[] {
  const body = test.childForFieldName('body');
  if (!body) return [];
  const twin = twinCall(body, checks, parameters);
  const end = `$endTest([${parameters}]);`;
  if (mode !== 'live')
    return [replaceNode(body, mode === 'passing' ? `{ ${end} }` : `{ ${twin}.fail(); ${end} }`)];
  const callbacks = parameters.map((name) => `${name} = $t.failing(${name});`).join('');
  const returns = body.type === 'statement_block' ? '' : 'return ';
  const title = test.parent?.firstNamedChild;
  return [
    {
      ...insertAt(body.startIndex, `{ const $t = ${twin}; ${callbacks} try { ${returns}`),
      test: title?.type === 'string' ? title.text.slice(1, -1) : undefined,
    },
    insertAt(body.endIndex, ' } catch ($e) { $t.rethrow($e); } finally { $t.fail(); } }'),
  ];
}

/** A script with checks and no test function is one test, which fails if the script throws. */
function wrapScript(root: SyntaxNode, checks: string[], mode: TwinMode): TextEdit[] {
  if (checks.length === 0 || NO_PLAIN_SCRIPT.test(root.text)) return [];
  const loads = (node: SyntaxNode): boolean =>
    node.type === 'import_statement' ||
    (node.type.endsWith('_declaration') && node.text.includes('require('));
  const work = root.namedChildren.flatMap((node) =>
    !node || loads(node) || node.type === 'comment' ? [] : node,
  );
  const fail = `${twinCall(root, checks, [])}.fail`;
  const ownExits = nodesOf(root, 'member_expression').filter(({ text }) => text === 'process.exit');
  const edits =
    mode === 'live'
      ? ownExits.map((node) => replaceNode(node, fail))
      : work.map((node) => replaceNode(node, ';'));
  return [...edits, insertAt(root.endIndex, mode === 'passing' ? '' : `\n;${fail}();`)];
}

function replaceNode({ startIndex, endIndex }: SyntaxNode, text: string): TextEdit {
  return { start: startIndex, end: endIndex, text };
}
