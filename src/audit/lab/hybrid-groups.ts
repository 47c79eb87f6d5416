import { type Binding, type BoundFunction, DECLARATIONS } from '../model/binding.js';
import { unitsOf } from '../source/compose-tree.js';
import { sharingAnInterface } from '../verdict/interfaces.js';

/** What to move along with a function, from nothing upwards, until its hybrid compiles. */
export function companionsToTry(binding: Binding, bound: BoundFunction): string[][] {
  const sharing = sharingAnInterface(binding.functions).map(({ id }) => id);
  const groups = [[], [DECLARATIONS], [DECLARATIONS, ...sharing], unitsOf(binding)];
  const distinct = new Map(
    groups
      .map((group) => group.filter((id) => id !== bound.id))
      .map((group) => [group.toSorted().join(), group]),
  );
  return [...distinct.values()];
}
