import { findCwe } from '../cwe/index.js';
import { errorMessage } from '../errors/index.js';
import { canonicalJson } from '../host/index.js';
import type { Case, Source, SourceOptions } from './case.js';
import { type CaseFault, judgeCase } from './case-faults.js';
import { fixDateOf } from './case-history.js';
import { yearsInIds } from './formats/advisory.js';
import { createdLabels } from './labels.js';
import type { SnapshotStore } from './snapshots/snapshot-store.js';

export interface LintProblem {
  case: string;
  origin: string;
  kind:
    | 'duplicate_id'
    | 'duplicate_snapshots'
    | 'missing_cwe_text'
    | CaseFault['kind']
    | 'fix_older_than_advisory'
    | 'label_created_by_fix'
    | 'label_not_in_tree'
    | 'label_not_changed'
    | 'snapshot_unavailable';
  message: string;
}

/** An advisory often follows its fix by months, and so falls in the next calendar year. */
const SUSPECT_YEARS = 2;

type Problem = [LintProblem['kind'], string];

/** Returns a check for each case in turn; it remembers those that it has seen. Without a store, no code is read. */
export function caseLinter(
  snapshots: SnapshotStore | undefined,
  sources: SourceOptions = {},
): (item: Case) => Promise<LintProblem[]> {
  const seen = new Map<string, Case>();
  function earlierWith(key: unknown, item: Case): Case | undefined {
    const earlier = seen.get(canonicalJson(key));
    if (!earlier) seen.set(canonicalJson(key), item);
    return earlier;
  }

  return async (item) => {
    const problems = cweProblems(item);
    const sameId = earlierWith(item.id, item);
    if (sameId) problems.push(['duplicate_id', `the id is already used at ${sameId.origin}`]);

    let twin = earlierWith([item.vulnerable, item.fixed].map(identity), item);
    try {
      if (snapshots) {
        const { fix, labels, fault } = await judgeCase(item, snapshots, sources);
        const { before, after, changes } = fix;
        twin = earlierWith([before.digest, after.digest], item) ?? twin;
        if (fault) problems.push([fault.kind, `locate will not score it: ${fault.message}`]);
        const changed = new Set([...changes.map(({ path }) => path), ...before.missing, ...after.missing]);
        problems.push(...labelProblems(labels, createdLabels(labels, before), changed));
        problems.push(...ageProblems(item, await fixDateOf({ fixed: item.fixed }, sources)));
      }
    } catch (error) {
      problems.push(['snapshot_unavailable', errorMessage(error)]);
    }
    if (twin)
      problems.push(['duplicate_snapshots', `a duplicate: it has the same two snapshots as ${twin.id}`]);
    return problems.map(([kind, message]) => ({ case: item.id, origin: item.origin, kind, message }));
  };
}

function identity(source: Source): unknown {
  return (
    source.contentMd5 ??
    (source.type === 'git' && /^[0-9a-f]{40}/.test(source.revision) ? source.revision : source)
  );
}

function cweProblems({ cwe, cweText }: Case): Problem[] {
  if (cweText?.length) return [];
  if (cwe.length === 0)
    return [['missing_cwe_text', 'it names no CWE, so agents get no description to go by']];
  return cwe
    .filter((id) => !findCwe(id))
    .map((id) => ['missing_cwe_text', `there is no description of ${id}`]);
}

/** Some advisories link the commit that brought the fault in as if it were the fix. */
function ageProblems({ id, aliases, year }: Case, fixed: string | undefined): Problem[] {
  // Databases take in old advisories under new dates, so the earliest year counts.
  const years = [...(year === undefined ? [] : [year]), ...yearsInIds([id, ...aliases])];
  const advised = Math.min(...years);
  if (!fixed || years.length === 0 || !(advised - Number(fixed.slice(0, 4)) >= SUSPECT_YEARS)) return [];
  const dates = `its fix is of ${fixed} and its advisory of ${advised}`;
  return [['fix_older_than_advisory', `${dates}; check that this commit did not bring the fault in`]];
}

function labelProblems(labels: string[], absent: string[], changed: Set<string>): Problem[] {
  return labels.flatMap((path): Problem[] => {
    if (!absent.includes(path))
      return changed.has(path) ? [] : [['label_not_changed', `the fix does not change ${path}`]];
    return changed.has(path)
      ? [['label_created_by_fix', `the fix created ${path}, so no agent can find it`]]
      : [['label_not_in_tree', `neither snapshot has ${path}`]];
  });
}
