import { posix } from 'node:path';
import { importedFiles } from './imported-files.js';
import { languageOf } from './language.js';
import { pathRole, pathRoles, type RoleOf } from './path-role.js';
import type { ProjectFacts } from './test-files.js';

const DECLARES_A_TEST = /^\s*((async )?def test_|func Test|@Test\b|(test|it|describe)(\.\w+)?\()/m;
const CHECKS_OR_USES_A_RUNNER = /\b(assert|expect|should|pytest|unittest|mock|fixture|tape?\b|node:test)/i;
const NAMED_AS_SUPPORT = /(data|cases?|fixtures?|vectors?|helpers?|utils?|setup)[^/]*$/i;

/** The roles in a tree after a change. Its source is read only if a changed file leaves a doubt. */
export async function rolesOfChange(
  files: readonly string[],
  changed: readonly string[],
  read: (path: string) => Promise<string>,
): Promise<RoleOf> {
  const byName = pathRoles({ files });
  const present = new Set(files);
  for (const path of changed) {
    if (!present.has(path) || !languageOf(path) || byName(path) !== 'test') continue;
    if (DECLARES_A_TEST.test(await read(path))) continue;
    const imported = await sourceNamedLikeTests({ files }, read, { onlyImported: true });
    return imported.length > 0 ? pathRoles({ files, used: imported }) : byName;
  }
  return byName;
}

/**
 * The files of a tree that are named like tests and are source: the source imports them, or they stand
 * among source files and have nothing of a test in them.
 */
export async function sourceNamedLikeTests(
  facts: ProjectFacts & { files: readonly string[] },
  read: (path: string) => Promise<string>,
  { onlyImported = false } = {},
): Promise<string[]> {
  const roleOf = pathRoles(facts);
  const source = facts.files.filter((path) => roleOf(path) === 'source' && pathRole(path) === 'source');
  const manifests = facts.files.filter(
    (path) => roleOf(path) === 'other' && /(^|\/)package\.json$/.test(path),
  );
  const candidates = facts.files.filter((path) => roleOf(path) === 'test' && !path.endsWith('conftest.py'));
  const imported = new Set(await importedFiles([...source, ...manifests], candidates, read));
  const sourceFolders = new Set(source.map((path) => posix.dirname(path)));

  const found: string[] = [];
  for (const path of candidates) {
    const amongSource =
      !onlyImported &&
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
