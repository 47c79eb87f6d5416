import { InputError } from '../dist/errors/index.js';

/** A repository's name without owner, case or the affixes that renaming tends to add. */
function bareName(entry) {
  const name = entry
    .trim()
    .toLowerCase()
    .replace(/(\.git)?\/*$/, '')
    .split('/')
    .at(-1);
  return name.replace(/^node-|[-.]js$/g, '');
}

/** Names that many unrelated projects have. These are excluded only together with their owner. */
const COMMON = new Set(['jwt', 'csrf', 'json', 'server', 'storage', 'security', 'console', 'agent']);

/** Refuses cases from the listed repositories or packages, and from their forks and moved copies. */
export function refuseExcluded(cases, entries) {
  const listed = entries
    .map((entry) => entry.trim().toLowerCase())
    .filter((entry) => entry && !entry.startsWith('#'));
  const names = new Set(listed.map(bareName).filter((name) => !COMMON.has(name)));
  const found = cases.find(
    ({ project }) =>
      names.has(bareName(project)) || listed.some((entry) => `/${entry}`.endsWith(`/${project}`)),
  );
  if (found) {
    throw new InputError(
      `${found.origin}: ${found.project} is kept for evaluation and must not be trained on. Remove the case.`,
    );
  }
}
