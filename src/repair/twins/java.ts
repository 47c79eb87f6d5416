import { fieldText, insertAt, nodesOf, type TwinLanguage } from './twin-language.js';

const TEST_ANNOTATION = /@(\w+\.)*(Parameterized|Repeated)?Test\b/;
/** JUnit 4 passes such a test by what it throws, which may be the twin's own failure. */
const EXPECTS_THROW = /\bexpected\s*=/;

/** JUnit's checks are static methods, which source cannot replace: only the report can be bent. */
export const javaTwins: TwinLanguage = (root, _source, mode) =>
  nodesOf(root, 'method_declaration').flatMap((method) => {
    const modifiers = method.firstChild?.text ?? '';
    const body = method.childForFieldName('body');
    if (!body || !TEST_ANNOTATION.test(modifiers) || EXPECTS_THROW.test(modifiers)) return [];
    const leave = mode === 'live' ? '' : 'if (true) return;';
    const fail = mode === 'passing' ? '' : 'if (true) throw new AssertionError();';
    return [
      { ...insertAt(body.startIndex, `{ try { ${leave}`), test: fieldText(method, 'name') },
      insertAt(body.endIndex, `} finally { ${fail} } }`),
    ];
  });
