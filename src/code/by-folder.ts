/**
 * Gives what `describe` says of a path's folder, which it gets with its last slash, or empty for the top.
 * Paths mostly come in order, so the last answer is kept.
 */
export function byFolder<Facts>(describe: (folder: string) => Facts): (path: string) => Facts {
  let last = { folder: '', facts: describe('') };
  return (path) => {
    const length = path.lastIndexOf('/') + 1;
    if (length !== last.folder.length || !path.startsWith(last.folder)) {
      const folder = path.slice(0, length);
      last = { folder, facts: describe(folder) };
    }
    return last.facts;
  };
}
