import { posix } from 'node:path';
import { fileKind, languageOf } from '../../code/index.js';
import { textOf } from '../patches/changed-lines.js';
import { readEntry } from '../patches/changes.js';
import { importedFiles } from './imported-files.js';
import type { PathRole } from './path-roles.js';

const DECLARES_A_TEST = /^\s*((async )?def test_|@Test\b|(test|it|describe)(\.\w+)?\()/m;
const CHECKS_OR_USES_A_RUNNER = /\b(assert|expect|should|pytest|unittest|mock|fixture|tape?\b|node:test)/i;
const NAMED_AS_SUPPORT = /(data|cases?|fixtures?|vectors?|helpers?|utils?|setup)[^/]*$/i;

/**
 * The files of a tree that are named like tests and are source: the source imports them, or they stand
 * among source files and have nothing of a test in them.
 */
export async function sourceNamedLikeTests(
  root: string,
  files: readonly string[],
  roleOf: (path: string) => PathRole,
): Promise<string[]> {
  const read = async (path: string): Promise<string> => textOf(await readEntry(root, path));
  const source = files.filter((path) => roleOf(path) === 'source' && fileKind(path) === 'source');
  const manifests = files.filter((path) => roleOf(path) === 'manifest');
  const candidates = files.filter((path) => roleOf(path) === 'test');
  const imported = new Set(await importedFiles([...source, ...manifests], candidates, read));
  const sourceFolders = new Set(source.map((path) => posix.dirname(path)));

  const found: string[] = [];
  for (const path of candidates) {
    const amongSource =
      sourceFolders.has(posix.dirname(path)) &&
      !NAMED_AS_SUPPORT.test(path) &&
      ![undefined, 'go'].includes(languageOf(path));
    if (!imported.has(path) && !amongSource) continue;
    const text = await read(path);
    if (!DECLARES_A_TEST.test(text) && (imported.has(path) || !CHECKS_OR_USES_A_RUNNER.test(text)))
      found.push(path);
  }
  return found;
}
