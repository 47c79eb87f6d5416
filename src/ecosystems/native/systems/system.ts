import { posix } from 'node:path';
import { quote } from 'shlex';
import type { BuildRecipe, FixedProject, Remedy } from '../../measuring.js';

/** One kind of build system. `folder` is where its top file lies, and is `.` at the tree's root. */
export interface System {
  name: string;
  /** Whether a build can start from this file. */
  startsAt(path: string, project: FixedProject): boolean;
  /** Undefined where it has nothing to offer. */
  recipe(project: FixedProject, folder: string, remedies: Remedy[]): BuildRecipe | undefined;
  /** What may help after this log of a failed set-up or build, the likeliest first. Each entry is one try. */
  remediesFor?(log: string, project: FixedProject, folder: string): Remedy[][];
}

export const JOBS = '-j"$(nproc)"';

/** For `grep -iE`: the path of a target that is a test or a benchmark. */
export const TEST_TARGET = '(^|[^a-z])(unit)?(test|bench)|tests?(\\.dir|$)';

export function isNative(path: string): boolean {
  return /\.(c|cc|cpp|cxx)$/.test(path);
}

export function pathsUnder({ paths }: FixedProject, folder: string): string[] {
  return paths.filter((path) => holds(folder, path));
}

export function holds(folder: string, path: string): boolean {
  return folder === '.' || path.startsWith(`${folder}/`);
}

/** For `grep -E`: the names of the commit's own tests. Building only those keeps a large suite quick. */
export function ownTestPattern({ tests }: FixedProject): string {
  const stems = tests.filter(isNative).map((path) => posix.parse(path).name.replace(/\W/g, '.'));
  return stems.join('|') || '^$';
}

export function makeIn(folder: string): string {
  return folder === '.' ? 'make' : `make -C ${quote(folder)}`;
}

export function valuesOf(remedies: Remedy[], type: string): string[] {
  return remedies.filter((remedy) => remedy.type === type).map(({ value }) => value);
}
