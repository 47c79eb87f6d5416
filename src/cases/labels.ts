import { posix } from 'node:path';
import { languageOf, pathRole, type RoleOf } from '../code/index.js';
import type { TreeContent } from './case.js';
import type { FileChange } from './fix/changed-files.js';

export const LABEL_RULES = ['vulntrial', 'upstream'] as const;
export type LabelRule = (typeof LABEL_RULES)[number];

/** The version of the `vulntrial` rule. A run keeps the version with which it began. */
export const LABEL_VERSION = 2;
export type LabelVersion = 1 | typeof LABEL_VERSION;

export function labelsFromChanges(
  changes: readonly Omit<FileChange, 'modes'>[],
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
export function createdLabels(labels: readonly string[], vulnerable: TreeContent): string[] {
  const created = new Set(labels);
  for (const { path } of vulnerable.files) created.delete(path);
  return labels.filter((path) => created.has(path) && !vulnerable.missing.includes(path));
}
