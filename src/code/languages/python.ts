import { dottedImports } from './dotted-imports.js';
import type { LanguageModule } from './language-module.js';
import { pythonInert } from './python-inert.js';
import { treeSyntax } from './tree-syntax.js';

export const python: LanguageModule = {
  extensions: ['py', 'pyx'],
  syntax: treeSyntax('python', ['function_definition']),
  inert: pythonInert,
  imports: dottedImports,
  testFile: { name: /^test_.*\.py$|_test\.py$/, required: true },
  indented: true,
  linked: false,
};
