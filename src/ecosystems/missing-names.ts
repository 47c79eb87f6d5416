/** How each runtime says that a name is not there. */
const NO_SUCH_NAME = [
  /cannot import name '(\w+)'/g,
  /No module named '(?:[\w.]+\.)?(\w+)'/g,
  /(?:has no|does not have the) attribute '(\w+)'/g,
  /name '(\w+)' is not defined/g,
  /unexpected keyword argument '(\w+)'/g,
  /([\w$]+)\)? is not (?:a function|a constructor|defined)/g,
  /does not provide an export named '([\w$]+)'/g,
  /Named export '([\w$]+)' not found/g,
  /has no exported member(?: named)? '([\w$]+)'/g,
  /Cannot find module '(?:[^']*\/)?([\w-]+)/g,
  /undefined: (?:\w+\.)?(\w+)/g,
  /(?:has no field or method|unknown field) (\w+)/g,
  /symbol: +(?:class|method|variable) (\w+)/g,
];

/** The names that a failure's message says are not there. */
export function missingNames(message: string): string[] {
  return NO_SUCH_NAME.flatMap((pattern) => [...message.matchAll(pattern)]).map(([, name = '']) => name);
}

/** How each runtime says that a module cannot be found, or lacks a name. The group is the module. */
const UNMET_IMPORT = [
  /No module named '([\w.]+)'/g,
  /cannot import name '\w+' from '([\w.]+)'/g,
  /module '([\w.]+)' has no attribute/g,
  /Cannot find (?:module|package) '([^']+)'/g,
  /[Tt]he requested module '([^']+)'/g,
  /(?:no required module provides|cannot find module providing) package ([\w./~-]*\w)/g,
  /package ([\w./~-]+) (?:is not in (?:std|GOROOT)|does not exist)/g,
  /undefined: (\w+)\.\w+/g,
];

/** The modules from which a failure's message says that an import failed. */
export function unmetImports(message: string): string[] {
  return UNMET_IMPORT.flatMap((pattern) => [...message.matchAll(pattern)]).map(([, name = '']) => name);
}
