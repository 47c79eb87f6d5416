export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** The file's name up to its first dot. */
export function stemOf(path: string): string {
  const name = nameOf(path);
  const dot = name.indexOf('.', 1);
  return dot < 0 ? name : name.slice(0, dot);
}

export const ENTRY_STEM = /^(index|main|lib|mod|__init__)$/;

/** What other files call this one: an `index.js` or `mod.rs` goes by its folder. */
export function moduleName(path: string): string {
  const stem = stemOf(path);
  return ENTRY_STEM.test(stem) ? nameOf(folderOf(path)) || stem : stem;
}

/** The name of what a test is about, or of a source file, in a form that the two share. */
export function subjectOf(path: string): string {
  return moduleName(path)
    .toLowerCase()
    .replace(/^test[-_]?|[-_]?(tests?|spec|testcase)$/g, '')
    .replace(/[-_]/g, '');
}
