import { parse } from 'smol-toml';
import { type Language, languageOf } from '../code/index.js';
import { readAsset } from '../host/index.js';
import type { Candidate } from './candidate.js';
import type { Sources } from './sources.js';

interface Need {
  library: string;
  cwes: number[];
  languages?: Language[];
  signs: string[];
}

export interface Skipped {
  cwe: string;
  reason: string;
}

/** Leaves out the candidates of each weakness that needs a kind of library of which the project shows no sign. */
export async function withoutMissingLibraries(
  candidates: Candidate[],
  sources: Sources,
): Promise<{ kept: Candidate[]; skipped: Skipped[] }> {
  const { need: needs } = parse(readAsset('locate/weakness-libraries.toml')) as unknown as { need: Need[] };
  const reasons = new Map<string, string>();
  let kept = candidates;
  for (const need of needs) {
    const affected = kept.filter((candidate) => candidate.isPresumed && hasNeed(candidate, need));
    if (affected.length === 0 || (await showsSign(need, affected, sources))) continue;
    kept = kept.filter((candidate) => !affected.includes(candidate));
    for (const { cwe } of affected) reasons.set(cwe, `the project uses no ${need.library} library`);
  }
  return { kept, skipped: [...reasons].map(([cwe, reason]) => ({ cwe, reason })) };
}

function hasNeed({ cwe, path }: Candidate, { cwes, languages }: Need): boolean {
  const isOfLanguage = languages?.some((language) => language === languageOf(path)) ?? true;
  return isOfLanguage && cwes.some((number) => cwe === `CWE-${number}`);
}

/** The candidates are read first, since a sign is likeliest there. */
async function showsSign({ signs }: Need, affected: Candidate[], sources: Sources): Promise<boolean> {
  const sign = new RegExp(signs.join('|'), 'i');
  for (const path of new Set([...affected.map((candidate) => candidate.path), ...sources.own]))
    if (sign.test(await sources.text(path))) return true;
  return false;
}
