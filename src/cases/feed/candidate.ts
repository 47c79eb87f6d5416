import type { CaseFault } from '../case-faults.js';
import type { CaseLine } from '../formats/case-line.js';

/** Why a record or an advisory gave no case, in the order of the steps, with the words for each. */
export const DROP_REASONS = {
  unreadable: 'could not be read',
  repeated: 'were read twice',
  withdrawn: 'were withdrawn',
  alias: 'were merged into an alias',
  other_ecosystem: 'name no package of these ecosystems',
  malware: 'report a malicious package',
  published_earlier: 'were published before --since',
  no_fix: 'link no commit and name no pair of releases',
  no_cwe: 'name no known CWE (--allow-no-cwe keeps them)',
  unavailable: 'need a commit or release that cannot be had',
  download_failed: 'need a download that failed',
  several_commits: 'link commits that do not make one fix',
  fixed_earlier: 'were fixed before --since',
  undated: 'have no date',
  same_revisions: 'have revisions with the same files',
  reversed_revisions: 'have reversed revisions',
  version_only_fix: 'have a fix that only raises a version',
  no_labels: 'have a fix that changes no code',
  no_label_in_tree: 'have no label in either tree',
  label_missing_from_clone: 'have a clone that lacks a changed file',
  wide_release: 'have releases that differ in too many files',
  same_fix: 'have the same fix as another case',
} as const satisfies Record<CaseFault['kind'], string> & Record<string, string>;

export type DropReason = keyof typeof DROP_REASONS;

export interface Drop {
  reason: DropReason;
  detail?: string;
}

/** The part of a case's line that says where its fix is. */
export type FixLine = Pick<
  Partial<CaseLine>,
  | 'repo'
  | 'vulnerable_sha'
  | 'fixed_sha'
  | 'package'
  | 'vulnerable_version'
  | 'fixed_version'
  | 'files'
  | 'fix_date'
>;

/** The labels of a fix, or why `locate` could not score it. */
export type JudgeFix = (fix: FixLine) => Promise<{ labels: string[] } | Drop>;
