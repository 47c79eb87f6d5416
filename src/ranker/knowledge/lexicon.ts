import { readdirSync } from 'node:fs';
import { parse } from 'smol-toml';
import { packagePath, readAsset, sha256 } from '../../host/index.js';
import { hashTable } from '../scan/hash-counts.js';
import { bareCallHash, callHash, hashesOfWords, hashOfName, pairHash } from '../scan/token-hash.js';
import {
  CUE,
  DIALECTS,
  type Dialect,
  PATTERN,
  TERM_BITS,
  TERM_MASK,
  type Vocabulary,
} from '../scan/vocabulary.js';

/** Raise it with any change to what the scanner records, which makes cached summaries stale. */
const SCANNER_VERSION = 1;

type ByDialect = Partial<Record<Dialect | 'any', string>>;

interface FamilyText {
  label: string;
  cwes: number[];
  words: string;
  paths: string;
  guards: string;
  sinks: ByDialect;
}

/** Weaknesses that look alike in code. Terms are given by their ids. */
export interface Family {
  name: string;
  label: string;
  cwes: string[];
  words: number[];
  guards: number[];
  sinks: Record<Dialect, number[]>;
  /** The hashes of words that the paths of such code hold. */
  pathWords: Set<number>;
}

export interface Lexicon {
  version: string;
  families: Family[];
  sources: Record<Dialect, number[]>;
  /** Each term as the lexicon writes it, by id. */
  terms: string[];
  /** Terms that differ only in case share an id. This is how each language writes them. */
  spellings: Record<Dialect, Map<number, string>>;
  vocabulary: Vocabulary;
}

let loaded: Lexicon | undefined;

export function lexicon(): Lexicon {
  loaded ??= compileLexicon(
    readdirSync(packagePath('assets/ranker/lexicon'))
      .sort()
      .map((name) => readAsset(`ranker/lexicon/${name}`).replaceAll('\r\n', '\n'))
      .join('\n'),
  );
  return loaded;
}

const split = (text = ''): string[] => text.split(/\s+/).filter(Boolean);

export function byDialect<Value>(make: (dialect: Dialect) => Value): Record<Dialect, Value> {
  return Object.fromEntries(DIALECTS.map((dialect) => [dialect, make(dialect)])) as Record<Dialect, Value>;
}

function termHash(term: string): number {
  if (/^~[a-z\d]{2,}$/.test(term)) return hashesOfWords(term)[0] as number;
  const [, bare, first, second, call] = /^(\^?)(\w+)(?:\.(\w+)|(\())?$/.exec(term) ?? [];
  if (first === undefined) throw new Error(`The lexicon's term "${term}" is in no known notation`);
  if (second) return pairHash(hashOfName(first), hashOfName(second));
  if (!call) return hashOfName(first);
  return (bare ? bareCallHash : callHash)(hashOfName(first));
}

function compileLexicon(text: string): Lexicon {
  const { sources, cues, ...families } = parse(text) as unknown as {
    sources: ByDialect;
    cues: Record<keyof typeof CUE, string>;
  };
  const terms = ['', ...Object.keys(PATTERN).map((name) => `@${name}`)];
  const ids = new Map<number, number>();
  const entries = byDialect(() => new Map<number, number>());
  const spellings = byDialect(() => new Map<number, string>());
  const enter = (hash: number, bits: number, dialects: readonly Dialect[]): void => {
    for (const dialect of dialects) entries[dialect].set(hash, (entries[dialect].get(hash) ?? 0) | bits);
  };
  const register = (list: string[], dialects: readonly Dialect[] = DIALECTS): number[] => {
    const found = list.map((term) => {
      if (term.startsWith('@') && terms.includes(term)) return terms.indexOf(term);
      const hash = termHash(term);
      const id = ids.get(hash) ?? terms.push(term) - 1;
      ids.set(hash, id);
      enter(hash, id, dialects);
      for (const dialect of dialects) spellings[dialect].set(id, term);
      return id;
    });
    return [...new Set(found)];
  };
  const registerEach = (lists: ByDialect): Record<Dialect, number[]> =>
    byDialect((dialect) => register([...split(lists.any), ...split(lists[dialect])], [dialect]));

  for (const [cue, list] of Object.entries(cues)) {
    for (const term of split(list))
      enter(termHash(term), CUE[cue as keyof typeof CUE] << TERM_BITS, DIALECTS);
  }
  const compiled = {
    version: sha256(`${SCANNER_VERSION}\n${text}`).slice(0, 16),
    terms,
    spellings,
    sources: registerEach(sources),
    families: Object.entries(families as Record<string, FamilyText>).map(([name, family]) => ({
      name,
      label: family.label,
      cwes: family.cwes.map((number) => `CWE-${number}`),
      words: register(split(family.words).map((word) => `~${word}`)),
      guards: register(split(family.guards)),
      sinks: registerEach(family.sinks),
      pathWords: new Set(hashesOfWords(family.paths)),
    })),
  };
  if (terms.length > TERM_MASK) throw new Error(`The lexicon has more than ${TERM_MASK} terms`);
  return { ...compiled, vocabulary: byDialect((dialect) => hashTable(entries[dialect])) };
}
