import { posix } from 'node:path';
import { ancestorsOf, importedFiles } from '../../code/index.js';
import { textOf } from '../patches/changed-lines.js';
import { type Changes, type FileEntry, kindAt, readEntry } from '../patches/changes.js';
import { withInlineTests } from '../patches/with-tests.js';
import type { Tampering } from '../results/result.js';
import type { GradingRole } from './grading-roles.js';
import { tamperingIn, withTestSettings } from './tampering.js';

const PYTEST_MODULE = /(^|\/)(_?pytest\w*|pluggy|iniconfig|unittest)[./]/;

/** Parts a diff into what crosses into the grading sandbox, and what is put back so that the tests are the task's own. */
export async function screenChanges(
  baseDir: string,
  changes: Changes,
  roleOf: (path: string) => GradingRole,
): Promise<{ graded: Changes; restored: string[]; tampering: Tampering[] }> {
  const imported = await newSourceNamedLikeTests(baseDir, changes, roleOf);
  const graded = new Map<string, FileEntry | null>();
  const restored = new Set<string>();
  const tampering: Tampering[] = [];
  for (const path of [...changes.keys()].sort()) {
    const entry = changes.get(path) ?? null;
    const role = imported.includes(path) ? 'source' : roleOf(path);
    const before = (await readEntry(baseDir, path))?.content.toString() ?? null;
    const after = entry?.content.toString() ?? null;
    const isLink = entry?.mode === 'symlink';
    const reason =
      isLink && leavesTree(path, after ?? '')
        ? 'links out of the tree'
        : tamperingIn({ path, role, before, after });
    if (reason) tampering.push({ path, reason });

    // A new link could give a test's folder a second name, so none crosses.
    const blocked = isLink || ancestorsOf(path).some((folder) => restored.has(folder));
    if (!blocked && (role === 'source' || (role === 'manifest' && !reason))) {
      // Tests that share the file are put back like any others.
      const text = after !== null && before !== null ? withInlineTests(path, after, before) : after;
      if (text !== after) restored.add(path);
      graded.set(path, entry && text !== after ? { ...entry, content: Buffer.from(text ?? '') } : entry);
      continue;
    }
    restored.add(path);
    const merged = !blocked && role === 'manifest' && withTestSettings(after, before);
    if (merged) graded.set(path, { mode: 'file', content: Buffer.from(merged) });
  }
  return { graded, restored: [...restored], tampering };
}

/** An old test stays the task's own even if a patch imports it. A new file that the patch imports is its source. */
async function newSourceNamedLikeTests(
  baseDir: string,
  changes: Changes,
  roleOf: (path: string) => GradingRole,
): Promise<string[]> {
  const paths = [...changes.keys()];
  const added: string[] = [];
  for (const path of paths) {
    const mayBeSource = ['test', 'shadow'].includes(roleOf(path)) && !PYTEST_MODULE.test(path);
    if (mayBeSource && !(await kindAt(baseDir, path))) added.push(path);
  }
  const importers = paths.filter((path) => ['source', 'manifest'].includes(roleOf(path)));
  return importedFiles(importers, added, async (path) => textOf(changes.get(path)), { byBareName: true });
}

function leavesTree(path: string, target: string): boolean {
  return target.startsWith('/') || `${posix.join(posix.dirname(path), target)}/`.startsWith('../');
}
