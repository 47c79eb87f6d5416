const EXTENSIONS = {
  c: 'c h',
  cpp: 'cc cpp cxx c++ hh hpp hxx ipp',
  csharp: 'cs',
  dart: 'dart',
  elixir: 'ex exs',
  erlang: 'erl',
  go: 'go',
  groovy: 'groovy',
  java: 'java',
  javascript: 'js jsx mjs cjs',
  kotlin: 'kt',
  lua: 'lua',
  'objective-c': 'm mm',
  perl: 'pl pm',
  php: 'php phtml',
  python: 'py pyx',
  ruby: 'rb',
  rust: 'rs',
  scala: 'scala',
  solidity: 'sol',
  svelte: 'svelte',
  swift: 'swift',
  typescript: 'ts tsx mts cts',
  vue: 'vue',
} as const;

export type Language = keyof typeof EXTENSIONS;

const BY_EXTENSION = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, extensions]) =>
    extensions.split(' ').map((extension) => [extension, language as Language] as const),
  ),
);

/** The programming language of a path, by its extension. */
export function languageOf(path: string): Language | undefined {
  const dot = path.lastIndexOf('.');
  return dot < 0 ? undefined : BY_EXTENSION.get(path.slice(dot + 1).toLowerCase());
}

export function isCFamily(path: string): boolean {
  const language = languageOf(path);
  return language === 'c' || language === 'cpp';
}
