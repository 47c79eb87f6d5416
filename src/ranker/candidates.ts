import { type Language, languageOf, type PathRole, type RoleOf, rolesAmong } from '../code/index.js';
import type { FileSummary } from './scan/file-summary.js';
import type { Dialect } from './scan/vocabulary.js';
import type { TreeFile } from './types.js';

/** A file that the ranker may name. */
export interface Candidate extends TreeFile {
  kind: PathRole;
  dialect: Dialect;
}

export interface SummarizedFile extends Candidate {
  summary: FileSummary;
}

// A language with no lexicon of its own is read as the nearest one that has.
const DIALECT_OF: Record<Language, Dialect> = {
  c: 'c',
  cpp: 'c',
  csharp: 'java',
  dart: 'java',
  elixir: 'ruby',
  erlang: 'ruby',
  go: 'go',
  groovy: 'java',
  java: 'java',
  javascript: 'javascript',
  kotlin: 'java',
  lua: 'ruby',
  'objective-c': 'c',
  perl: 'ruby',
  php: 'php',
  python: 'python',
  ruby: 'ruby',
  rust: 'rust',
  scala: 'java',
  solidity: 'javascript',
  svelte: 'javascript',
  swift: 'java',
  typescript: 'javascript',
  vue: 'javascript',
};

/** Tests and dependencies are left out, unless the tree holds nothing else. In order of paths. */
export function candidatesOf(files: readonly TreeFile[]): Candidate[] {
  let roleOf: RoleOf | undefined;
  const code: Candidate[] = [];
  for (const { path, size, id, role } of files) {
    if (role === undefined) roleOf ??= rolesAmong(files);
    const kind = role ?? (roleOf as RoleOf)(path);
    const language = languageOf(path);
    if (language) code.push({ path, size, id, dialect: DIALECT_OF[language], kind });
    else if (kind === 'template' || kind === 'page')
      code.push({ path, size, id, dialect: 'javascript', kind: 'template' });
  }
  const own = code.filter(({ kind }) => kind !== 'test' && kind !== 'vendored');
  return (own.length > 0 ? own : code).sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** What a summary is cached under. */
export const contentKey = (id: string, dialect: Dialect): string => `${id}.${dialect}`;
