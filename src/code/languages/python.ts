import { dottedImports } from './dotted-imports.js';
import type { LanguageModule } from './language-module.js';
import { pythonInert } from './python-inert.js';
import { treeSyntax } from './tree-syntax.js';

export const python: LanguageModule = {
  extensions: ['py', 'pyx'],
  syntax: treeSyntax('python', ['function_definition']),
  inert: pythonInert,
  imports: dottedImports,
  testFile: /^test_.*\.py$|_test\.py$/,
  indented: true,
  linked: false,
};
