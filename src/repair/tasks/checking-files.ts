/** The files with which a task proves its own tests. They give the answer away, and grade no trial. */

export const STRENGTH_FILE = 'strength.json';

export type PatchKind = 'wrong' | 'right';

/** A `wrong-NAME.patch` must not solve its task, and a `right-NAME.patch` must. */
export function patchKind(name: string): PatchKind | undefined {
  return /^(wrong|right)-.+\.patch$/.exec(name)?.[1] as PatchKind | undefined;
}

export function isCheckingFile(name: string): boolean {
  return name === STRENGTH_FILE || patchKind(name) !== undefined;
}
