import { c, cpp } from './languages/c.js';
import { dottedImports } from './languages/dotted-imports.js';
import { go } from './languages/go.js';
import { java } from './languages/java.js';
import { javascript, typescript } from './languages/javascript.js';
import { byExtensions, type LanguageModule } from './languages/language-module.js';
import { python } from './languages/python.js';
import { rust } from './languages/rust.js';
import { treeSyntax } from './languages/tree-syntax.js';

const CLASS_MEMBERS = ['method_declaration', 'constructor_declaration'];
const PHP_FUNCTIONS = ['function_definition', 'method_declaration', 'arrow_function'];

/** Every language. The conformance suite and each table that is keyed by `Language` ask for a new one. */
export const LANGUAGES = {
  c,
  cpp,
  csharp: { ...byExtensions('cs'), syntax: treeSyntax('c-sharp', CLASS_MEMBERS) },
  dart: byExtensions('dart'),
  elixir: byExtensions('ex', 'exs'),
  erlang: byExtensions('erl'),
  go,
  groovy: { ...byExtensions('groovy'), imports: dottedImports },
  java,
  javascript,
  kotlin: { ...byExtensions('kt'), imports: dottedImports },
  lua: byExtensions('lua'),
  'objective-c': byExtensions('m', 'mm'),
  perl: byExtensions('pl', 'pm'),
  php: { ...byExtensions('php', 'phtml'), syntax: treeSyntax('php', PHP_FUNCTIONS) },
  python,
  ruby: {
    ...byExtensions('rb'),
    syntax: treeSyntax('ruby', ['method', 'singleton_method']),
    testFile: { name: /_(spec|test)\.rb$/, required: true },
  },
  rust,
  scala: { ...byExtensions('scala'), imports: dottedImports },
  solidity: byExtensions('sol'),
  svelte: byExtensions('svelte'),
  swift: byExtensions('swift'),
  typescript,
  vue: byExtensions('vue'),
} satisfies Record<string, LanguageModule>;

export type Language = keyof typeof LANGUAGES;

const BY_EXTENSION = new Map(
  Object.entries<LanguageModule>(LANGUAGES).flatMap(([name, module]) =>
    module.extensions.map(
      (extension) =>
        [extension, { ...module, ...module.variants?.[extension], name: name as Language }] as const,
    ),
  ),
);

/** The module of a path's language, by its extension. */
export function moduleOf(path: string): (LanguageModule & { name: Language }) | undefined {
  const dot = path.lastIndexOf('.');
  return dot < 0 ? undefined : BY_EXTENSION.get(path.slice(dot + 1).toLowerCase());
}

export function languageOf(path: string): Language | undefined {
  return moduleOf(path)?.name;
}

export function isLinked(path: string): boolean {
  return moduleOf(path)?.linked ?? false;
}
