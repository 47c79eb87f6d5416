import { javascriptInert } from './javascript-inert.js';
import type { LanguageModule } from './language-module.js';
import { treeSyntax } from './tree-syntax.js';

const FUNCTIONS = [
  'function_declaration',
  'generator_function_declaration',
  'function_expression',
  'arrow_function',
  'method_definition',
];

export const javascript: LanguageModule = {
  extensions: ['js', 'jsx', 'mjs', 'cjs'],
  syntax: treeSyntax('javascript', FUNCTIONS),
  inert: javascriptInert,
  // A script names the project's other files by their paths.
  imports: undefined,
  // Mocha and Node's own runner take every file of a folder named `test`.
  testFile: { name: /[._-](test|spec)\.[cm]?[jt]sx?$|^test-.*\.[cm]?js$/, required: false },
  indented: false,
  linked: false,
};

export const typescript: LanguageModule = {
  ...javascript,
  extensions: ['ts', 'tsx', 'mts', 'cts'],
  syntax: treeSyntax('typescript', FUNCTIONS),
  variants: { tsx: { syntax: treeSyntax('tsx', FUNCTIONS) } },
};
