import { allOf, anyOf, type Kconfig } from './kconfig.js';

/** The options to turn on, or undefined if no configuration of x86-64 will do. */
export type Solution = string[] | undefined;

/** These state what a machine or a compiler can do, so forcing one would make a false claim. */
const CAPABILITY = /^(HAVE|HAS|ARCH|CC|AS|GENERIC|NEED|SYS)_/;
/** It builds drivers for machines that they cannot run on, so any other way is better. */
const LAST_RESORT = 'COMPILE_TEST';
const TOKEN = /&&|\|\||[!<>]=|[!=<>()]|[\w-]+/g;

/** Gives the fewest options that make a Kconfig expression true, where only `given` are on to begin with. */
export function optionSolver(kconfig: Kconfig, given: ReadonlySet<string>): (expression: string) => Solution {
  const known = new Map<string, Solution>();

  const turnOn = (name: string): Solution => {
    if (name === 'y' || name === 'm' || given.has(name)) return [];
    if (!known.has(name)) {
      // An option cannot be the reason for itself.
      known.set(name, undefined);
      known.set(name, waysTo(name).reduce(cheaper, undefined));
    }
    return known.get(name);
  };

  const waysTo = (name: string): Solution[] => {
    const selectors = kconfig.selectedIf.get(name) ?? [];
    return (kconfig.entries.get(name) ?? []).map(({ dependsOn, promptIf, defaults }) => {
      const allowed = solve(allOf(dependsOn));
      if (promptIf !== undefined) return both(allowed, [name, ...(solve(promptIf) ?? [])]);
      const byDefault = both(allowed, solve(anyOf(defaults)));
      if (CAPABILITY.test(name)) return cheaper(byDefault, solve(anyOf(selectors)));
      if (selectors.some((condition) => isGiven(condition) && solve(condition)?.length === 0)) return [];
      return cheaper(byDefault, selectors.length > 0 ? both(allowed, [name]) : undefined);
    });
  };

  const isGiven = (selector: string): boolean => given.has(/\w+/.exec(selector)?.[0] ?? '');

  const solve = (expression: string): Solution => {
    const tokens = expression.match(TOKEN) ?? [];
    let at = 0;
    const takes = (...wanted: string[]): boolean => wanted.includes(tokens[at] ?? '') && ++at > 0;
    // Each of these gives `chosen` with what its own part adds, so an option that is on already costs nothing.
    const either = (chosen: Solution): Solution => {
      let solution = all(chosen);
      while (takes('||')) solution = cheaper(solution, all(chosen));
      return solution;
    };
    const all = (chosen: Solution): Solution => {
      let solution = single(chosen);
      while (takes('&&')) solution = single(solution);
      return solution;
    };
    const single = (chosen: Solution): Solution => {
      if (takes('!')) return both(chosen, leftOff(single([])));
      if (takes('(')) {
        const inner = either(chosen);
        takes(')');
        return inner;
      }
      const name = tokens[at++] ?? 'n';
      const operator = tokens[at] ?? '';
      if (!takes('=', '!=', '<', '>', '<=', '>=')) return both(chosen, turnOn(name));
      return both(chosen, compared(name, operator, tokens[at++] ?? ''));
    };
    return either([]);
  };

  /** Nothing is a module. A comparison of numbers or of two options is taken to hold. */
  const compared = (name: string, operator: string, value: string): Solution => {
    if (value === 'm') return operator === '=' ? undefined : [];
    if (value !== 'y' && value !== 'n') return [];
    return (operator === '=') === (value === 'y') ? turnOn(name) : leftOff(turnOn(name));
  };

  return solve;
}

/** All is off that nothing turns on. */
function leftOff(solution: Solution): Solution {
  return solution?.length === 0 ? undefined : [];
}

function both(first: Solution, second: Solution): Solution {
  return first && second && [...new Set([...first, ...second])];
}

function cheaper(first: Solution, second: Solution): Solution {
  const cost = (solution: Solution): number =>
    solution ? solution.length + (solution.includes(LAST_RESORT) ? 100 : 0) : Number.POSITIVE_INFINITY;
  return cost(second) < cost(first) ? second : first;
}
