import { posix } from 'node:path';
import { importedFiles } from '../../code/index.js';

export interface Reach {
  /** Files of tests. */
  files: readonly string[];
  /** The source files and the tests that the fix changes. */
  sources: readonly string[];
  touched: readonly string[];
  read(path: string): Promise<string>;
}

/**
 * The files of tests that reach the changed source. `nearest` were touched by the fix or are named after a
 * changed file. `further` import one, share its folder, or name it.
 */
export async function reachingTests({
  files,
  sources,
  touched,
  read,
}: Reach): Promise<{ nearest: string[]; further: string[] }> {
  const stems = new Set(sources.map(stemOf));
  const nearest = files.filter((path) => touched.includes(path) || stems.has(stemOf(path)));
  const folders = new Set(sources.map((path) => posix.dirname(path)));
  const names = [...stems].filter((stem) => stem.length > 3);
  const importing: string[] = [];
  const naming: string[] = [];
  for (const path of files.filter((file) => !nearest.includes(file))) {
    const imports =
      folders.has(posix.dirname(path)) || (await importedFiles([path], sources, read)).length > 0;
    const text = imports ? '' : (await read(path)).toLowerCase().replace(/[-_]/g, '');
    if (imports) importing.push(path);
    else if (names.some((name) => text.includes(name))) naming.push(path);
  }
  return { nearest, further: [...importing, ...naming] };
}

/** `webapp` for `web_app.py`, `test_web_app.py`, `WebAppTest.java` and `web-app/index.spec.ts`. */
function stemOf(path: string): string {
  const [name = ''] = posix.basename(path).split('.');
  const bare = name.replace(/^[tT]ests?_?|[-_]?([tT]ests?|[sS]pec)$/g, '');
  const own = /^(index|__init__|mod|)$/.test(bare) ? posix.basename(posix.dirname(path)) : bare;
  return own.toLowerCase().replace(/[-_]/g, '');
}
