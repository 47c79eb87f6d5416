import { posix } from 'node:path';
import { diffLines } from 'diff';
import { allOf, anyOf } from './kconfig.js';

// Each condition here is a Kconfig expression.

interface Listing {
  /** `obj` for `obj-$(CONFIG_X)`, or the name of the object that the words are parts of. */
  list: string;
  words: string[];
  condition: string;
}

const ASSIGNMENT = /^\s*([\w-]+?)-(y|m|objs|\$[({].*?[)}]+)\s*[+:]?=(.*)/;
const BUILT_IN_LISTS = ['obj', 'lib', 'core', 'drivers', 'libs', 'net'];

/** When kbuild compiles this source file, or enters this folder, which ends in a slash. */
export function conditionOfFile(path: string, read: (path: string) => string): string {
  const target = path.replace(/\.[cS]$/, '.o');
  const parent = posix.dirname(path);
  for (let folder = parent; ; folder = posix.dirname(folder)) {
    const listings = listingsOf(read(posix.join(folder, 'Kbuild')) || read(posix.join(folder, 'Makefile')));
    const own = conditionOfWord(folder === '.' ? target : target.slice(folder.length + 1), listings);
    if (folder !== '.' && own === undefined) continue;
    // A header, or a file that another includes, goes by its folder.
    const above = own === undefined ? parent : folder;
    return allOf([own ?? 'y', above === '.' ? 'y' : conditionOfFile(`${above}/`, read)]);
  }
}

function conditionOfWord(word: string, listings: Listing[]): string | undefined {
  const naming = listings.filter(({ words }) => words.includes(word));
  const others = listings.filter((listing) => !naming.includes(listing));
  const ways = naming.map(({ list, condition }) => {
    const whole = BUILT_IN_LISTS.includes(list) ? 'y' : conditionOfWord(`${list}.o`, others);
    return allOf([condition, whole ?? conditionOfWord(`$(${list}-y)`, others) ?? 'y']);
  });
  return ways.length > 0 ? anyOf(ways) : undefined;
}

function listingsOf(makefile: string): Listing[] {
  const listings: Listing[] = [];
  const around: string[] = [];
  for (const line of makefile.replace(/\\\n/g, ' ').replace(/#.*/g, '').split('\n')) {
    const [, list, suffix = '', words = ''] = ASSIGNMENT.exec(line) ?? [];
    if (list) {
      const condition = allOf([...around, optionIn(suffix) ?? 'y']);
      listings.push({ list, words: words.trim().split(/\s+/), condition });
    } else if (/^\s*ifn?(def|eq)\b/.test(line)) {
      around.push(conditionOfIf(line));
    } else if (/^\s*else\b/.test(line)) {
      around.push(opposite(around.pop()));
    } else if (/^\s*endif\b/.test(line)) {
      around.pop();
    }
  }
  return listings;
}

function conditionOfIf(line: string): string {
  const option = optionIn(line);
  if (!option) return 'y';
  const comparesWithNothing = /\(\s*,|,\s*\)\s*$/.test(line);
  return /^\s*ifn/.test(line) === comparesWithNothing ? option : opposite(option);
}

function optionIn(text: string): string | undefined {
  return /\bCONFIG_(\w+)/.exec(text)?.[1];
}

/** `y` stands for a condition that is not about options, whose opposite is not either. */
function opposite(condition: string = 'y'): string {
  return condition === 'y' ? 'y' : `!(${condition})`;
}

/** The `#if` conditions around the lines of `after` that differ from `before`. */
export function conditionsOfChanges(before: string, after: string): string[] {
  const conditions = new Set<string>();
  const around: string[] = [];
  for (const { value, added, removed } of diffLines(before, after)) {
    for (const line of value.replace(/\\\n/g, ' ').split('\n').slice(0, -1)) {
      const [, directive = '', rest = ''] = (!removed && /^\s*#\s*(\w+)(.*)/.exec(line)) || [];
      if (directive === 'else') around.push(opposite(around.pop()));
      else if (directive === 'endif' || directive === 'elif') around.pop();
      if (/^(if|ifdef|ifndef|elif)$/.test(directive)) around.push(conditionOfDirective(directive, rest));
      else if ((added || removed) && directive === '') for (const one of around) conditions.add(one);
    }
  }
  return [...conditions];
}

function conditionOfDirective(directive: string, text: string): string {
  if (!optionIn(text)) return 'y';
  const condition = text.replace(/\/[*/].*|\b(defined|IS_ENABLED|IS_BUILTIN|IS_REACHABLE)\b|\bCONFIG_/g, '');
  return directive === 'ifndef' ? opposite(condition) : condition;
}
