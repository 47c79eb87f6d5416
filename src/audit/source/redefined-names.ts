import { diffArrays } from 'diff';
import type { Parsed } from '../../cases/index.js';
import type { FileDefinition } from '../../code/index.js';
import { groupBy } from '../../stats/index.js';

/** The definitions outside any function that the fix removed or changed, or added where old code meets them. */
export function redefinitions(before: Parsed, after: Parsed): FileDefinition[] {
  const old = new Set(before.definitions.map(({ text }) => text));
  const now = new Set(after.definitions.map(({ text }) => text));
  // Two structs may have a field in common, so a definition counts as often as it stands.
  const dropped = diffArrays(before.definitions, after.definitions, {
    comparator: (a, b) => a.text === b.text,
  })
    .flatMap(({ removed, value }) => (removed ? value : []))
    .filter(({ text }) => !now.has(text) || count(before, text) > count(after, text));
  return [...dropped, ...after.definitions.filter(({ text, captures }) => captures && !old.has(text))];
}

function count({ definitions }: Parsed, wanted: string): number {
  return definitions.filter(({ text }) => text === wanted).length;
}

/** The names of `changed`, and of each macro or global among `all` that is made from one of them. */
export function redefinedNames(changed: FileDefinition[], all: FileDefinition[]): Set<string> {
  const names = new Set(changed.flatMap((definition) => definition.names));
  const uses = all
    .filter(({ captures }) => captures)
    .flatMap((user) => [...new Set(user.text.match(/[\w$]+/g))].map((word) => ({ word, user })));
  const users = groupBy(uses, ({ word }) => word);
  // A set's iterator also visits what is added on the way.
  for (const name of names)
    for (const { user } of users.get(name) ?? []) for (const own of user.names) names.add(own);
  return names;
}
