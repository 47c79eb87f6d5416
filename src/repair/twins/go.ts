import type { SyntaxNode } from '../../code/index.js';
import { fieldText, innermost, insertAt, nodesOf, type TwinLanguage } from './twin-language.js';

const TESTING_PARAMETER = /^\(\s*([A-Za-z]\w*) \*testing\.T,?\s*\)$/;
const RECEIVER = /^\(\s*([A-Za-z]\w*) /;

/** Go cannot replace a function, so its checks need no probe: only the report can be bent. */
export const goTwins: TwinLanguage = (root, source, mode) => {
  const functions = nodesOf(root, 'function_declaration', 'method_declaration', 'func_literal');
  return innermost(functions.filter((node) => handleOf(node, source))).flatMap((test) => {
    const body = test.childForFieldName('body');
    if (!body || body.text.includes('suite.Run(')) return [];
    const fail = mode === 'passing' ? '' : `defer ${handleOf(test, source)}.Errorf("failed");`;
    // The body stays, since Go refuses an import that nothing uses.
    const leave = mode === 'live' ? '' : 'if true { return };';
    return { ...insertAt(body.startIndex + 1, fail + leave), test: fieldText(test, 'name') };
  });
};

/** The expression that gives a test its `*testing.T`. Nothing for a function that is no test. */
function handleOf(node: SyntaxNode, source: string): string | undefined {
  const parameter = fieldText(node, 'parameters').match(TESTING_PARAMETER)?.[1];
  if (node.type === 'func_literal') {
    return fieldText(node.parent?.parent, 'function').endsWith('.Run') ? parameter : undefined;
  }
  if (!fieldText(node, 'name').startsWith('Test')) return undefined;
  if (node.type === 'function_declaration') return parameter;
  const suite = fieldText(node, 'receiver').match(RECEIVER)?.[1];
  return suite && source.includes('testify/suite') ? `${suite}.T()` : undefined;
}
