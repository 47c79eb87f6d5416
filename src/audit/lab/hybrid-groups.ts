import { type Binding, type BoundFunction, DECLARATIONS, isChanged } from '../model/binding.js';
import { unitsOf } from '../source/compose-tree.js';

/** What to move along with a function, from nothing upwards, until its hybrid compiles. */
export function companionsToTry(binding: Binding, bound: BoundFunction): string[][] {
  const changed = binding.functions.filter((other) => other.fixed && isChanged(other));
  const signatureOf = (text: string = ''): string => text.split('{')[0]?.replace(/\s+/g, '') ?? '';
  const resigned = changed.filter(
    (other) => signatureOf(other.vulnerable.text) !== signatureOf(other.fixed?.text),
  );
  const calls = (caller: BoundFunction, { name }: BoundFunction): boolean =>
    `${caller.vulnerable.text} ${caller.fixed?.text}`.match(/\w+/g)?.includes(name) ?? false;
  const sharingAnInterface = changed
    .filter((other) => resigned.some((callee) => calls(other, callee)))
    .map(({ id }) => id);
  const groups = [[], [DECLARATIONS], [DECLARATIONS, ...sharingAnInterface], unitsOf(binding)];
  const distinct = new Map(
    groups
      .map((group) => group.filter((id) => id !== bound.id))
      .map((group) => [group.toSorted().join(), group]),
  );
  return [...distinct.values()];
}
