import { languageOf } from '../../code/index.js';

const TWIN_NUMBER = / #\d+$/;

/** The id of the `position`th, from 0, of several tests that share a file and a name. */
export function twinId(id: string, position: number): string {
  return position === 0 ? id : `${id} #${position + 1}`;
}

/** `FILE::NAME`, with the file's path from the repository's root. */
export function idInFile(file: string, name: string): string {
  const path = repositoryPath(file);
  return path === '' || name === path || name.startsWith(`${path}::`) ? name : `${path}::${name}`;
}

export function withoutFile(id: string): string {
  return id.replace(/^.*?::/s, '');
}

/** Runners give a file as an absolute path or URL inside the sandbox, or from the working folder. */
export function repositoryPath(file: string): string {
  return file.replace(/^(file:\/\/)?\/task\/repo\/|^\.\//, '');
}

/**
 * Whether an id that a task's `meta.json` gives means this test. It may lack the test's file or its
 * number, and then means every test of that name.
 */
export function namesTest(given: string, id: string): boolean {
  const forms = [id, id.replace(TWIN_NUMBER, '')];
  return forms.some((form) => form === repositoryPath(given) || [form, withoutFile(form)].includes(given));
}

/** Node reports a script that dies, or that declares no test, as a test named after the script. */
export function isWholeScript(id: string): boolean {
  return /^[^\s:]+\.[cm]?[jt]s$/.test(id);
}

/** The parts of `OWNER::NAME::NAME`. The owner is also the `file` if it names a source file. */
export function splitId(id: string): { owner: string; file?: string; names: string[] } {
  const [owner = '', ...names] = id.split('::');
  const isFile = names.length > 0 && languageOf(owner) !== undefined;
  return { owner, file: isFile ? owner : undefined, names };
}
