import { expect, test } from 'vitest';
import { mendGoImports } from './go-imports.js';

const file = (imports: string, body: string) =>
  `package a // b\n\nimport (\n${imports}\n)\n\nfunc f() { ${body} }\n`;
const before = file('\t"strings"\n\t"example.test/odd-name"', 'strings.Cut(); other.F()');
const after = file('\ty "example.test/yaml.v2"\n\t"example.test/odd-name"', 'y.Load(); other.F()');

test('a mix of two versions gets the imports that it uses, on the lines that it had', () => {
  const mixed = after.replace('y.Load()', 'strings.Cut("y.Load()")');
  expect(mendGoImports(mixed, [before, after])).toBe(
    mixed.replace('package a', 'package a; import strings "strings"').replace('\ty "', '\t_ "'),
  );
  for (const version of [before, after]) expect(mendGoImports(version, [before, after])).toBe(version);
});
