import { posix } from 'node:path';
import { tailsOf } from '../ancestors.js';
import type { LanguageModule } from './language-module.js';
import { treeSyntax } from './tree-syntax.js';

export const go: LanguageModule = {
  extensions: ['go'],
  syntax: treeSyntax('go', ['function_declaration', 'method_declaration']),
  inert: undefined,
  // An import names a folder, after the path of its module.
  imports: {
    namesOf: (path) => [`go:${posix.dirname(path)}`],
    loadedBy: (_, code) =>
      [...code.matchAll(/["`]([\w@./-]+)["`]/g)]
        .flatMap(([, name = '']) => tailsOf(name))
        .map((folder) => `go:${folder}`),
  },
  testFile: /_test\.go$/,
  indented: false,
  linked: false,
};
