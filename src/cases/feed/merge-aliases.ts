import { findCwe } from '../../cwe/index.js';
import type { Advisory } from '../formats/advisory.js';
import { day } from '../formats/fields.js';

/** All that the databases say of one vulnerability. */
export interface MergedAdvisory extends Pick<Advisory, 'id' | 'aliases' | 'references' | 'affected'> {
  cwe: string[];
  severity?: string;
  /** The days on which its records were published, in order. */
  published: string[];
}

/** GitHub reviews its records' CWEs and severities, and a CVE record is the next best. */
const PREFERRED = ['GHSA-', 'CVE-'];
/** Go's records are stored with the year 1 until they are served. */
const REAL_YEAR = /^(19|20)/;

/** One advisory for each set of records that name each other, directly or through a shared alias. */
export function mergeAliases(records: readonly Advisory[]): MergedAdvisory[] {
  const namesOf = ({ id, aliases }: Advisory): string[] => [id, ...aliases].filter(Boolean);
  const byName = new Map<string, Advisory[]>();
  for (const record of records) {
    for (const name of namesOf(record)) byName.set(name, [...(byName.get(name) ?? []), record]);
  }
  const merged: MergedAdvisory[] = [];
  const taken = new Set<Advisory>();
  for (const record of records) {
    if (taken.has(record)) continue;
    const group = new Set([record]);
    // A set's iterator also visits what is added on the way.
    for (const member of group) {
      taken.add(member);
      for (const other of namesOf(member).flatMap((name) => byName.get(name) ?? [])) group.add(other);
    }
    merged.push(merge([...group]));
  }
  return merged.sort((a, b) => a.id.localeCompare(b.id, 'en'));
}

function merge(group: Advisory[]): MergedAdvisory {
  const rank = ({ id }: Advisory): number => [...PREFERRED, ''].findIndex((prefix) => id.startsWith(prefix));
  const records = group.toSorted((a, b) => rank(a) - rank(b) || a.id.localeCompare(b.id, 'en'));
  const [id = '', ...aliases] = new Set(records.flatMap((record) => [record.id, ...record.aliases]));
  const cwes = records.map(({ database_specific: details }) =>
    (details?.cwe_ids ?? []).flatMap((cwe) => findCwe(cwe)?.id ?? []),
  );
  const times = records.flatMap(({ published, database_specific }) => [
    published,
    database_specific?.nvd_published_at,
  ]);
  return {
    id,
    aliases: aliases.filter(Boolean).sort(),
    references: records.flatMap(({ references }) => references),
    affected: records.flatMap(({ affected }) => affected),
    cwe: [...new Set(cwes.find((ids) => ids.length > 0))],
    severity: records.flatMap(({ database_specific }) => database_specific?.severity || [])[0]?.toLowerCase(),
    published: times
      .flatMap((time) => day.safeParse(time).data ?? [])
      .filter((each) => REAL_YEAR.test(each))
      .sort(),
  };
}
