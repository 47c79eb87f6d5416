import { posix } from 'node:path';
import { scanDefinitions, withoutCComments } from './c-definitions.js';
import { cInert } from './c-inert.js';
import { signatureInC } from './c-signature.js';
import { cppInert } from './cpp-inert.js';
import type { CodeFunction, LanguageModule, Parse, Syntax } from './language-module.js';
import { functionsIn, grammarFile } from './tree-syntax.js';

/** What a misread macro leaves as a function's name. */
const KEYWORD = /^(if|else|for|while|switch|void|int|char|struct)$/;
const ONLY_IN_CPP = /^\s*(class|namespace|template)\b/m;
const INCLUDE = /^\s*#\s*include\s*["<]([^">]+)/gm;
const INCLUDE_ROOT = /^(src|lib|include)\//;

const cppSyntax: Syntax = {
  grammar: grammarFile('cpp'),
  findFunctions: parsedFunctions,
  signatureOf: async (_text, code) => signatureInC(code),
  // The grammars take a macro's whole text as one token, comments and all.
  withoutComments: async (text) => withoutCComments(text),
};

const cSyntax: Syntax = {
  ...cppSyntax,
  grammar: 'tree-sitter-c/tree-sitter-c.wasm',
  // The grammar misreads macros in C even where it reports no error. The scan, for its part, knows no C++.
  findFunctions: async (text, parse) =>
    ONLY_IN_CPP.test(text) ? parsedFunctions(text, parse) : scannedFunctions(text),
};

export const cpp: LanguageModule = {
  extensions: ['cc', 'cpp', 'cxx', 'c++', 'hh', 'hpp', 'hxx', 'ipp'],
  syntax: cppSyntax,
  inert: cppInert,
  imports: {
    namesOf: (path) => [`include:${path.replace(INCLUDE_ROOT, '')}`, `include:${path}`],
    loadedBy: (_, code) =>
      [...code.matchAll(INCLUDE)].map(([, name = '']) => `include:${posix.normalize(name)}`),
  },
  testFile: undefined,
  indented: false,
  linked: true,
};

export const c: LanguageModule = {
  ...cpp,
  extensions: ['c', 'h'],
  syntax: cSyntax,
  inert: cInert,
  // A header may be C or C++. The C++ grammar reads both, and what is inert in C++ is inert in both.
  variants: { h: { syntax: { ...cSyntax, grammar: cppSyntax.grammar }, inert: cppInert } },
};

/** Where the grammar reports an error, the scan fills the gaps between the functions that it read. */
async function parsedFunctions(text: string, parse: Parse): Promise<CodeFunction[]> {
  const { parsed, flawless } = await parse(text, (root) => ({
    parsed: functionsIn(root, ['function_definition']),
    flawless: !root.hasError,
  }));
  if (flawless) return parsed;
  const sound = parsed.filter(({ name }) => !KEYWORD.test(name));
  const gaps = scannedFunctions(text).filter(
    (one) => !sound.some((other) => other.startOffset < one.endOffset && one.startOffset < other.endOffset),
  );
  return [...sound, ...gaps].sort((a, b) => a.startOffset - b.startOffset);
}

function scannedFunctions(text: string): CodeFunction[] {
  let offset = 0;
  let line = 1;
  const newlines = (from: number, to: number): number => text.slice(from, to).split('\n').length - 1;
  return scanDefinitions(text)
    .sort((a, b) => a.startOffset - b.startOffset)
    .map((found) => {
      const { startOffset: start, endOffset: end } = found;
      line += newlines(offset, start);
      offset = start;
      return {
        ...found,
        startLine: line,
        endLine: line + newlines(start, end),
        text: text.slice(start, end),
      };
    });
}
