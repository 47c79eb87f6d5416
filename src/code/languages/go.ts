import { posix } from 'node:path';
import { ancestorsOf } from '../ancestors.js';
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
        .flatMap(([, name = '']) => ancestorsOf(name).map((prefix) => name.slice(prefix.length + 1)))
        .map((folder) => `go:${folder}`),
  },
  testFile: { name: /_test\.go$/, required: true },
  indented: false,
  linked: false,
};
