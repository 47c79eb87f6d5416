import type { ReleaseSource, SourceOptions } from '../case.js';
import { isEarlierVersion } from '../case-history.js';
import { day } from '../formats/fields.js';
import type { Drop, FixLine, JudgeFix } from './candidate.js';
import { feedEcosystem } from './feed-ecosystems.js';
import { listReleases } from './list-releases.js';
import type { MergedAdvisory } from './merge-aliases.js';

/** Two releases that differ in more source files say too little about where the fault was. */
const MAX_LABELS = 20;
const FINAL_RELEASE = /^v?\d[\d.]*(\.post\d+|\+incompatible)?$/;
/** Go's database names the standard library and the toolchain as if they were modules. */
const NO_MODULE = ['stdlib', 'toolchain'];

/** A release that ends a range of affected versions. */
export interface FixedRelease {
  fixed: ReleaseSource;
  introduced: string;
  /** The affected versions that the record lists. */
  versions: string[];
}

const newestFirst = (a: string, b: string): number =>
  Number(isEarlierVersion(a, b)) - Number(isEarlierVersion(b, a));

/** The fixed releases of one package that can be downloaded. A patch release holds the least besides the fix. */
export function fixedReleases({ affected }: MergedAdvisory): FixedRelease[] {
  const found = affected.flatMap(({ package: from, ranges, versions }): FixedRelease[] => {
    const registry = feedEcosystem(from?.ecosystem ?? '');
    const name = from?.name;
    if (!name || (registry !== 'npm' && registry !== 'pypi' && registry !== 'go')) return [];
    if (registry === 'go' && NO_MODULE.includes(name)) return [];
    const events = ranges.filter(({ type }) => type !== 'GIT').flatMap((range) => range.events);
    const starts = events.flatMap(({ introduced }) => introduced ?? []).sort(newestFirst);
    return events.flatMap(({ fixed: version }) => {
      if (!version) return [];
      const introduced = starts.find((start) => isEarlierVersion(start, version)) ?? '0';
      return { fixed: { type: 'release', registry, name, version }, introduced, versions };
    });
  });
  const isPatch = ({ fixed }: FixedRelease): number => Number(/^v?\d+\.\d+\.[1-9]/.test(fixed.version));
  return found
    .filter(({ fixed }) => fixed.name.toLowerCase() === found[0]?.fixed.name.toLowerCase())
    .sort((a, b) => isPatch(b) - isPatch(a) || newestFirst(a.fixed.version, b.fixed.version));
}

/** The first fixed release that has an affected one before it. The date is that of the earliest fixed release. */
export async function releaseFix(
  candidates: FixedRelease[],
  { sources, since, judge }: { sources: SourceOptions; since?: string; judge: JudgeFix },
): Promise<FixLine | Drop> {
  for (const { fixed, introduced, versions } of candidates) {
    const releases = await listReleases(fixed, sources);
    const published = Object.keys(releases);
    const [vulnerable] = (published.length > 0 ? published : versions)
      .filter((version) => FINAL_RELEASE.test(version) && !isEarlierVersion(version, introduced))
      .filter((version) => isEarlierVersion(version, fixed.version))
      .sort(newestFirst);
    if (vulnerable === undefined) continue;
    const [date] = candidates
      .flatMap((each) => day.safeParse(releases[each.fixed.version]).data ?? [])
      .sort();
    if (date !== undefined && date < (since ?? '')) return { reason: 'fixed_earlier', detail: date };
    const fix = {
      package: { registry: fixed.registry, name: fixed.name },
      vulnerable_version: vulnerable,
      fixed_version: fixed.version,
      fix_date: date,
    };
    const verdict = await judge(fix);
    if ('reason' in verdict) return verdict;
    const { length } = verdict.labels;
    return length > MAX_LABELS ? { reason: 'wide_release', detail: `${length} files` } : fix;
  }
  return sources.offline
    ? {
        reason: 'unavailable',
        detail: 'the record lists no affected release, and the registry was not asked',
      }
    : { reason: 'no_fix', detail: 'no affected release comes before the fixed one' };
}
