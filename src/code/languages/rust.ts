import type { LanguageModule } from './language-module.js';
import { rustInert } from './rust-inert.js';
import { rustTestItems } from './rust-tests.js';
import { treeSyntax } from './tree-syntax.js';

export const rust: LanguageModule = {
  extensions: ['rs'],
  syntax: treeSyntax('rust', ['function_item']),
  inert: rustInert,
  imports: undefined,
  testFile: undefined,
  inlineTests: rustTestItems,
  indented: false,
  linked: false,
};
