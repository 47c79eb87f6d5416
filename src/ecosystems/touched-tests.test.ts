import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cargoRecipes } from './cargo/cargo-recipes.js';
import { javaRecipes } from './maven/java-recipes.js';

const NAMES = ['testA', 'testB', 'testC', 'testD'];
const LANGUAGES = [
  [
    'JUnit 4',
    javaRecipes,
    'm/src/test/java/p/ATest.java',
    (name, value) =>
      `  @Test(timeout = 9)\n  void ${name}()\n  {\n    if (x) {\n    }\n    g(${value});\n  }\n`,
  ],
  [
    'JUnit 3',
    javaRecipes,
    'm/test/ATest.java',
    (name, value) => `\tpublic void ${name}() {\r\n\t\tg(${value});\r\n\t}\r\n`,
  ],
  [
    'Tabs among spaces',
    javaRecipes,
    'm/test/ATest.java',
    (name, value) => `\t@Test\n    void ${name}() {\n        g(${value});\n    }\n`,
  ],
  [
    'Rust',
    cargoRecipes,
    'm/tests/a.rs',
    (name, value) =>
      `#[tokio::test]\n#[cfg(unix)]\nasync fn ${name}() {\n    {\n    }\n    g(${value});\n}\n`,
  ],
];

test.each(LANGUAGES)(
  '%s: exactly the new and the edited tests run, apart',
  (_name, recipesOf, path, write) => {
    const file = fc.dictionary(fc.constantFrom(...NAMES), fc.nat(1));
    const textOf = (tests) =>
      Object.entries(tests)
        .map(([name, value]) => write(name, value))
        .join('\n');
    fc.assert(
      fc.property(file, file, (old, now) => {
        const touched = Object.keys(now).filter((name) => old[name] !== now[name]);
        fc.pre(touched.length > 0);
        const [{ runs }] = recipesOf({
          paths: ['m/pom.xml', 'm/Cargo.toml', path],
          read: () => textOf(now),
          before: () => textOf(old),
          audited: [],
          changed: [path],
          tests: [path],
        });
        expect(runs.map((run) => run.match(/test[A-D]/g))).toEqual(touched.map((name) => [name]));
      }),
      { seed: 1 },
    );
  },
);
