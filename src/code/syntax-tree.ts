import { createRequire } from 'node:module';
import type { Node, Parser } from 'web-tree-sitter';
import { type Language, languageOf } from './language.js';

export type SyntaxNode = Node;

const GRAMMARS: Partial<Record<Language, string>> = {
  c: 'c',
  cpp: 'cpp',
  csharp: 'c-sharp',
  go: 'go',
  java: 'java',
  javascript: 'javascript',
  php: 'php',
  python: 'python',
  ruby: 'ruby',
  rust: 'rust',
  typescript: 'typescript',
};

function grammarOf(path: string): string | undefined {
  if (path.endsWith('.tsx')) return 'tsx';
  // A header may be C or C++, and the C++ grammar reads both.
  if (path.endsWith('.h')) return 'cpp';
  const language = languageOf(path);
  return language && GRAMMARS[language];
}

export function canParse(path: string): boolean {
  return grammarOf(path) !== undefined;
}

const parsers = new Map<string, Promise<Parser>>();
let runtime: Promise<typeof import('web-tree-sitter')> | undefined;

async function loadParser(grammar: string): Promise<Parser> {
  runtime ??= import('web-tree-sitter').then(async (module) => {
    await module.Parser.init();
    return module;
  });
  const { Language, Parser } = await runtime.catch((error: unknown) => {
    runtime = undefined;
    throw error;
  });
  const home = grammar === 'c' ? 'tree-sitter-c' : '@vscode/tree-sitter-wasm/wasm';
  const wasm = createRequire(import.meta.url).resolve(`${home}/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Language.load(wasm));
}

/** Parses `text` by the grammar of `path`. The tree lives in WASM memory, so no node may outlast `read`. */
export async function withSyntaxTree<Result>(
  path: string,
  text: string,
  read: (root: SyntaxNode) => Result,
): Promise<Result> {
  const grammar = grammarOf(path);
  if (grammar === undefined) throw new Error(`${path}: no grammar for this kind of file`);
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  parser.catch(() => parsers.delete(grammar));
  const tree = (await parser).parse(text);
  if (tree === null) throw new Error(`${path}: the parser gave no tree`);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}
