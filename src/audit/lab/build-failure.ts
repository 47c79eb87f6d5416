import { printable } from '../../host/index.js';
import type { BuildFailure } from '../model/attempt.js';

const MAX_ERROR_CHARACTERS = 300;

/** The lines that state a cause, in the order in which to look for them. The later ones also match its effects. */
const ERROR_LINES = [
  [
    /^CMake Error.*(\n+ {2}.*){0,3}/,
    /^configure: error: .*(\n+No package .*)?/,
    /^\S+:\d+(:\d+)?: (fatal error|error|ERROR)\b.*/,
    /^.*(undefined reference to|multiple definition of|cannot find -l).*/,
  ],
  [/^(?!g?make|\$ ).*\b(error|ERROR)(\[E\d+\])?[:\]].*/, /^\S+:\d+:\d+: (?!warning|note).*/],
  [/^(?!\$ |checking |-- ).*(No rule to make target|not found|No such file).*/],
].map((patterns) => new RegExp(patterns.map(({ source }) => source).join('|'), 'm'));
const LAST_OUTPUT = /.+(?=\s*\[exit code -?\d+\]\n$)/;

/** Prints how many object files the tree has, without those of configuration's probes. */
export const COUNT_OBJECTS = `find . -name '*.o' ! -path '*/CompilerId*' | wc -l`;

/** The first real error of the step that failed. `start` is where that step's output begins in the log. */
export function buildFailureOf(log: string, start: number, objects: number): BuildFailure {
  const output = log.slice(start);
  const found = [...ERROR_LINES, LAST_OUTPUT].map((pattern) => pattern.exec(output)).find(Boolean);
  const error = printable((found?.[0] ?? 'no output').replace(/\s+/g, ' ').trim());
  const line = log.slice(0, start + (found?.index ?? 0)).split('\n').length;
  return { error: error.slice(0, MAX_ERROR_CHARACTERS), line, objects };
}
