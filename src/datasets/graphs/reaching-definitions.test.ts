import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Edge, ParsedNode } from './parsed-function.js';
import { reachingDefinitions } from './reaching-definitions.js';

const STATEMENTS = 7;
const statement = fc.record({
  assigns: fc.boolean(),
  variable: fc.constantFrom('x', 'y'),
  next: fc.uniqueArray(fc.nat(STATEMENTS - 1), { maxLength: 2 }),
});

it("agrees with the textbook's fixed point on any control flow", () => {
  const program = fc.array(statement, { minLength: STATEMENTS, maxLength: STATEMENTS });
  fc.assert(
    fc.property(program, (statements) => {
      // Statement n is node 2n + 1, and its variable, which is evaluated first, node 2n + 2.
      const node = (kind: string, name: string, parent: number): ParsedNode => ({
        kind,
        name,
        parent,
        code: '',
        type: '',
        line: 0,
      });
      const nodes = statements.flatMap(({ assigns, variable }, n) => [
        node('CALL', assigns ? '<operator>.assignment' : 'use', 0),
        node('IDENTIFIER', variable, 2 * n + 1),
      ]);
      const control = statements.flatMap(({ next }, n): Edge[] => [
        [2 * n + 2, 2 * n + 1],
        ...next.map((to): Edge => [2 * n + 1, 2 * to + 2]),
      ]);

      const entering = statements.map(() => new Set<number>());
      for (let round = 0; round <= STATEMENTS; round++) {
        for (const [n, { assigns, variable, next }] of statements.entries()) {
          const surviving = [...entering[n]].filter(
            (other) => !assigns || statements[other].variable !== variable,
          );
          for (const to of next)
            for (const other of assigns ? [n, ...surviving] : surviving) entering[to].add(other);
        }
      }
      const expected = statements.flatMap(({ assigns, variable }, n) =>
        [...entering[n]]
          .filter((other) => !assigns && statements[other].variable === variable)
          .map((other) => [2 * other + 1, 2 * n + 2]),
      );
      const parsed = { file: '', nodes: [node('METHOD', 'f', -1), ...nodes], control, declarations: [] };
      expect(reachingDefinitions(parsed).sort()).toEqual(expected.sort());
    }),
  );
});
