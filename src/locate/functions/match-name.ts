import type { ListedFunction } from './list-functions.js';
import { parseName, withoutTypeArguments } from './parse-name.js';

export interface NamedFunction {
  name: string;
  line?: number;
}

/**
 * The functions of one file that a name stands for. No label is consulted, and a name that fits several
 * stands for them all, so a vague answer earns what listing them all would.
 */
export function matchName(functions: readonly ListedFunction[], given: NamedFunction): ListedFunction[] {
  const { parts, parameters, line = given.line } = parseName(given.name);
  const candidates = functions.map((code) => ({ code, own: parseName(code.qualifiedName).parts }));
  const sameName = candidates.filter(
    ({ code, own }) =>
      own.at(-1) === parts.at(-1) || code.alias === parts.at(-1) || code.qualifiedName === given.name,
  );
  const sameOwner = sameName.filter(
    ({ code, own }) => ownersAgree(own, parts) || code.enclosing.at(-1) === (parts.at(-2) ?? ''),
  );
  // A function with no owner agrees with any, since that may be a package. One that has the owner goes first.
  const owned = sameOwner.filter(({ code, own }) =>
    [own.at(-2), code.enclosing.at(-1)].includes(parts.at(-2) ?? ''),
  );
  const named = owned.length > 0 ? owned : sameOwner;
  if (line !== undefined) {
    const holding = sameName.filter(({ code }) => distance(code, line) === 0);
    const fitting = (named.length > 0 ? named : holding).map(({ code }) => code);
    // Of nested functions that both hold the line, the inner one is the later.
    return least(fitting, (code) => distance(code, line)).slice(-1);
  }
  const closest = least(named, ({ own }) => looseness(own, parts)).map(({ code }) => code);
  const overloads = closest.filter((code) => parameters !== undefined && takes(code, parameters));
  return overloads.length > 0 ? overloads : closest;
}

/** Either name may leave out outer owners, such as a package or a namespace. */
function ownersAgree(a: string[], b: string[]): boolean {
  const shared = Math.min(a.length, b.length);
  return a.slice(-shared, -1).join('.') === b.slice(-shared, -1).join('.');
}

/** The same name fits best, and then the one that shares the most owners. */
function looseness(own: string[], given: string[]): number {
  return own.length === given.length ? -Infinity : -Math.min(own.length, given.length);
}

function distance({ startLine, endLine }: ListedFunction, line: number): number {
  return Math.max(startLine - line, line - endLine, 0);
}

/** Whether the function has as many parameters, each with the last word that was given for it. */
function takes({ name, text }: ListedFunction, parameters: string): boolean {
  const split = (list: string): string[][] =>
    list.split(',').map((parameter) => parameter.match(/\w+/g) ?? []);
  const header = withoutTypeArguments(text.slice(Math.max(0, text.indexOf(`${name}(`))).split('{')[0] ?? '');
  const declared = split(header.match(/\(([^)]*)\)/)?.[1] ?? '');
  const wanted = split(parameters);
  if (declared.length !== wanted.length) return false;
  return declared.every((words, index) => {
    const word = wanted[index]?.at(-1);
    return word === undefined ? words.length === 0 : words.includes(word);
  });
}

function least<Item>(items: Item[], measure: (item: Item) => number): Item[] {
  const smallest = Math.min(...items.map(measure));
  return items.filter((item) => measure(item) === smallest);
}
