import { describe, expect, test } from 'vitest';
import {
  fileDefinitions,
  findFunctions,
  importedFiles,
  pathRoles,
  statementsOf,
  withoutComments,
} from './index.js';
import { LANGUAGES, languageOf } from './language.js';

/**
 * The conformance suite. `code` has a function `add` on line 2 that returns `a + 1`, the word NOTE in
 * a comment, and a string that looks like a comment. A module must have a sample for each part it has.
 */
const braces = (head, tail = '') => `// NOTE\n${head} { use("// kept"); return a + 1; /* NOTE */ }${tail}\n`;
const jvm = (extension) => [
  `src/main/java/x/A.${extension}`,
  'import x.y.B',
  `src/main/java/x/y/B.${extension}`,
];
const SAMPLES = {
  c: { code: braces('int add(int a)'), imports: ['src/a.c', '#include <x/b.h>', 'include/x/b.h'] },
  cpp: { code: braces('int add(int a)'), imports: ['src/a.cc', '#include "b.hpp"', 'lib/b.hpp'] },
  csharp: { code: braces('class A { int add(int a)', '}') },
  go: {
    code: 'package p // NOTE\nfunc add(a int) int { use("// kept"); return a + 1 }\n',
    imports: ['a.go', 'import "example.test/m/b"', 'b/any.go'],
    test: 'a_test.go',
  },
  groovy: { imports: jvm('groovy') },
  java: { code: braces('class A { int add(int a)', '}'), imports: jvm('java') },
  javascript: {
    code: braces('function add(a)'),
    imports: ['a.js', "require('./b')", 'b/index.js'],
    test: 'a.test.js',
  },
  kotlin: { imports: jvm('kt') },
  php: { code: `<?php ${braces('function add($a)').replace('use', 'show')}` },
  python: {
    code: '# NOTE\ndef add(a):\n    use("# kept")\n    return a + 1  # NOTE\n',
    imports: ['p/a.py', 'from . import b', 'p/b.py'],
    test: 'test_a.py',
  },
  ruby: { code: '# NOTE\ndef add(a)\n  use("# kept")\n  a + 1\nend\n', test: 'a_spec.rb' },
  rust: { code: braces('fn add(a: i32) -> i32').replace('use', 'show') },
  scala: { imports: jvm('scala') },
  typescript: {
    code: braces('function add(a: number)'),
    imports: ['a.ts', "import './b.js'", 'b.ts'],
    test: 'a.spec.ts',
  },
};

describe.each(Object.entries(LANGUAGES))('%s', (name, module) => {
  const sample = SAMPLES[name] ?? {};
  const paths = module.extensions.map((extension) => `src/a.${extension}`);

  test('no other language has its extensions', () => {
    expect(new Set(paths.map(languageOf))).toEqual(new Set([name]));
  });

  if (module.syntax) {
    test.each(paths)('%s has its function found and its comments blanked', async (path) => {
      const found = await findFunctions(path, sample.code);
      expect(found).toMatchObject([{ name: 'add', startLine: 2 }]);
      expect(sample.code.slice(found[0].startOffset, found[0].endOffset)).toBe(found[0].text);
      const blanked = await withoutComments(path, sample.code);
      expect(blanked).toHaveLength(sample.code.length);
      expect(blanked).not.toContain('NOTE');
      expect(blanked).toContain('kept');
    });

    test.each(paths)(
      'in %s a value is never inert, and a comment only if the module says so',
      async (path) => {
        const meaning = async (text) => {
          const functions = await findFunctions(path, text);
          const { statements } = await statementsOf(path, text, functions[0]);
          return JSON.stringify([
            statements.map(({ tokens }) => tokens),
            await fileDefinitions(path, text, functions),
          ]);
        };
        const original = await meaning(sample.code);
        expect(await meaning(sample.code.replace('+ 1', '+ 2'))).not.toBe(original);
        const comment = sample.code.startsWith('#') ? '# more' : '/* more */';
        const commented = sample.code.replace(/kept"\);?/, `$& ${comment}`);
        expect((await meaning(commented)) === original).toBe(module.inert !== undefined);
      },
    );
  }

  if (module.imports || sample.imports) {
    test('an import loads its file and no other', async () => {
      const [importer, text, target] = sample.imports;
      const read = async (path) => (path === importer ? text : '');
      const candidates = [target, `other/unused.${module.extensions[0]}`];
      expect(await importedFiles([importer], candidates, read)).toEqual([target]);
    });
  }

  if (module.testFile) {
    test('a file that its runners would collect is a test, even one that they did not', () => {
      expect([`lib/${sample.test}`, paths[0]].map(pathRoles({ collected: [] }))).toEqual(['test', 'source']);
    });
  }
});
