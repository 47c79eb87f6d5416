import { type Language, languageOf } from '../code/index.js';
import { type Cwe, cweView, findCwe } from '../cwe/index.js';
import { InputError } from '../errors/index.js';
import { readAsset } from '../host/index.js';
import { sourceFiles } from '../locate/locators/baselines.js';

export type Scope = 'top25' | 'owasp' | 'auto';

interface AutoScope {
  any: number[];
  by_language: Partial<Record<Language, number[]>>;
}

/** Each text is an id, or several with commas between. */
export function namedWeaknesses(texts: readonly string[] = []): Cwe[] {
  return texts
    .flatMap((ids) => ids.split(',').filter((id) => id.trim()))
    .map((id) => {
      const entry = findCwe(id);
      if (entry === undefined) throw new InputError(`Unknown CWE ${id}. Write it as in CWE-22.`);
      return entry;
    });
}

/** The weaknesses named and those of the scope. With neither, the scope is `auto`. */
export function weaknessesToScan(
  { cwe = [], scope }: { cwe?: string[]; scope?: Scope },
  files: { path: string }[],
): Cwe[] {
  const chosen = scope ?? (cwe.length === 0 ? 'auto' : undefined);
  const scoped = chosen === undefined ? [] : chosen === 'auto' ? autoScope(files) : cweView(chosen);
  const entries = namedWeaknesses([...cwe, ...scoped]);
  return [...new Map(entries.map((entry) => [entry.id, entry])).values()];
}

/** What any program can get wrong, and what the tree's languages are prone to. */
function autoScope(files: { path: string }[]): string[] {
  const { any, by_language: byLanguage } = JSON.parse(readAsset('locate/auto-scope.json')) as AutoScope;
  const languages = new Set(sourceFiles(files).flatMap(({ path }) => languageOf(path) ?? []));
  const numbers = [...any, ...[...languages].flatMap((language) => byLanguage[language] ?? [])];
  return numbers.sort((a, b) => a - b).map(String);
}
