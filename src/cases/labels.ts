import { posix } from 'node:path';
import { languageOf, pathRole, type RoleOf } from '../code/index.js';
import type { Snapshot } from './case.js';

export const LABEL_RULES = ['vulntrial', 'upstream'] as const;
export type LabelRule = (typeof LABEL_RULES)[number];

/** The version of the `vulntrial` rule. A run keeps the version with which it began. */
export const LABEL_VERSION = 2;
export type LabelVersion = 1 | typeof LABEL_VERSION;

export interface FileChange {
  path: string;
  type: 'added' | 'modified' | 'deleted';
  /** For an added or deleted path: the same content stands under another path on the other side. */
  renamed: boolean;
}

type Tree = Pick<Snapshot, 'files' | 'missing'>;

/** Paths whose content differs, sorted. One that a clone lacks cannot be compared and is left out. */
export function changedFiles(before: Tree, after: Tree): FileChange[] {
  const unknown = new Set([...before.missing, ...after.missing]);
  const idsOf = ({ files }: Tree): Map<string, string> =>
    new Map(files.filter(({ path }) => !unknown.has(path)).map(({ path, id }) => [path, id]));
  const [old, current] = [idsOf(before), idsOf(after)];
  const deleted = [...old].filter(([path]) => !current.has(path));
  const added = [...current].filter(([path]) => !old.has(path));
  const modified = [...old].filter(([path, id]) => (current.get(path) ?? id) !== id);
  const [deletedIds, addedIds] = [new Set(deleted.map(([, id]) => id)), new Set(added.map(([, id]) => id))];
  return [
    ...deleted.map(([path, id]): FileChange => ({ path, type: 'deleted', renamed: addedIds.has(id) })),
    ...added.map(([path, id]): FileChange => ({ path, type: 'added', renamed: deletedIds.has(id) })),
    ...modified.map(([path]): FileChange => ({ path, type: 'modified', renamed: false })),
  ].sort((a, b) => (a.path < b.path ? -1 : 1));
}

export function labelsFromChanges(
  changes: readonly FileChange[],
  rule: LabelRule,
  { version = LABEL_VERSION, roleOf = pathRole }: { version?: LabelVersion; roleOf?: RoleOf } = {},
): string[] {
  if (rule === 'upstream') return changes.map(({ path }) => path).filter(isUpstreamLabel);
  const paths = changes.filter(({ renamed }) => !renamed).map(({ path }) => path);
  const tiers = version === 1 ? FIRST_VERSION_TIERS : labelTiers(roleOf);
  return tiers.map((isLabel) => paths.filter(isLabel)).find((labels) => labels.length > 0) ?? [];
}

/** The first tier that the fix touches gives the labels: one that changes no source was made somewhere else. */
type Tiers = ((path: string) => boolean)[];

function labelTiers(roleOf: RoleOf): Tiers {
  return [
    (path) => ['source', 'template'].includes(roleOf(path)),
    (path) => roleOf(path) === 'page',
    (path) => !['test', 'other'].includes(roleOf(path)),
  ];
}

const FIRST_VERSION_TEMPLATE = /\.(html?|jsp|erb|ejs|hbs|twig|j2|jinja2?|vm|ftl|tmpl|gohtml)$/i;

/** Version 1 goes by each path alone, and labels a template only where no source changed. */
const FIRST_VERSION_TIERS: Tiers = [
  (path) => pathRole(path) === 'source',
  (path) => FIRST_VERSION_TEMPLATE.test(path) && pathRole(`${posix.dirname(path)}/page.js`) === 'source',
  (path) => languageOf(path) !== undefined && pathRole(path) !== 'test',
];

function isUpstreamLabel(path: string): boolean {
  return (
    /\.(go|java|py|js|ts|jsx|tsx|rs|rb|php|c|cpp|h|hpp|cs|scala|kt|swift)$/.test(path) &&
    !/test|_spec|spec\//.test(path.toLowerCase())
  );
}

/** The labels that the vulnerable tree does not hold, which no agent can find. */
export function createdLabels(labels: readonly string[], vulnerable: Tree): string[] {
  const present = new Set([...vulnerable.files.map(({ path }) => path), ...vulnerable.missing]);
  return labels.filter((path) => !present.has(path));
}
