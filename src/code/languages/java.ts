import { dottedImports } from './dotted-imports.js';
import { javaInert } from './java-inert.js';
import type { LanguageModule } from './language-module.js';
import { treeSyntax } from './tree-syntax.js';

const FUNCTIONS = ['method_declaration', 'constructor_declaration', 'compact_constructor_declaration'];

export const java: LanguageModule = {
  extensions: ['java'],
  syntax: treeSyntax('java', FUNCTIONS),
  inert: javaInert,
  imports: dottedImports,
  // A build tool knows its tests by their folder.
  testFile: undefined,
  indented: false,
  linked: false,
};
