import { encodingOf, type FileVersions, type Fix, type ReadChange, readChanges } from '../../cases/index.js';
import { languageOf, pathRoles } from '../../code/index.js';
import type { ChangedFile, Side } from '../model/binding.js';
import { treePathSchema } from '../model/plan.js';
import { isPathOf } from './bind-label.js';
import type { TreeFile } from './compose-tree.js';
import { isUnder, mayBeProduction, partOf } from './file-roles.js';
import { isUsedInProduction } from './production-use.js';

export interface SourceFile extends TreeFile {
  side: Side;
  path: string;
}

interface FixFiles {
  /** A renamed file stands under both of its paths. */
  files: ChangedFile[];
  /** A renamed file stands once. Files that a label names are here even if the fix left them alone. */
  versions: FileVersions[];
  sources: SourceFile[];
  /** Paths whose content the clone lacks. */
  missing: string[];
}

/** Reads the files that a fix changed and those that labels name, and says what part each plays. */
export async function readFix(
  fix: Fix,
  { labelled, testPaths }: { labelled: string[]; testPaths: string[] },
): Promise<FixFiles> {
  const read = await readChanges(fix);
  // Links, submodules and files at paths that no plan may name stay as the vulnerable revision has them.
  const changes = read.changes.filter(({ path }) => treePathSchema.safeParse(path).success);
  const files = await withRoles(fix, changes, testPaths);
  const sources = changes.flatMap(({ path, bytes, modes }) =>
    sourcesOf(path, bytes, modes.after === 'executable'),
  );
  const versions = changes
    .filter(({ path }) => !files.some((file) => file.path === path && file.renamed_from))
    .map(({ path, before, after }): FileVersions => {
      const fixedPath = files.find(({ renamed_from }) => renamed_from === path)?.path;
      const renamed = changes.find((change) => change.path === fixedPath);
      return { path, fixedPath, before, after: renamed?.after ?? after };
    });
  for (const path of new Set(labelled)) {
    if (changes.some((change) => isPathOf(change.path, path))) continue;
    const before = await fix.before.read(path);
    const after = await fix.after.read(path);
    if (!before || !after) continue;
    const encoding = encodingOf(before, after);
    sources.push(...sourcesOf(path, { before, after }, false));
    versions.push({ path, before: before.toString(encoding), after: after.toString(encoding) });
  }
  return { files, versions, sources, missing: read.missing };
}

function sourcesOf(path: string, { before, after }: ReadChange['bytes'], executable: boolean): SourceFile[] {
  const on = (side: Side, content?: Buffer): SourceFile[] =>
    content ? [{ side, path, content, executable }] : [];
  return [...on('vulnerable', before), ...on('fixed', after)];
}

async function withRoles(fix: Fix, changes: ReadChange[], testPaths: string[]): Promise<ChangedFile[]> {
  const listing = await fix.before.list();
  const roleOf = pathRoles({ files: [...listing.files.map(({ path }) => path), ...listing.missing] });
  const files: ChangedFile[] = [];
  const doubtful: ChangedFile[] = [];
  for (const { path, type: status, before, after, renamedFrom } of changes) {
    const text = after || before;
    const role = partOf({ path, status: renamedFrom ? 'modified' : status }, text, testPaths, roleOf);
    const file = { path, status, role };
    files.push(file);
    if (role !== 'test' || !languageOf(path) || isUnder(path, testPaths)) continue;
    if (await isUsedInProduction(after ? fix.after : fix.before, { path, text })) file.role = 'code';
    else if (status === 'modified' && mayBeProduction(path, text)) doubtful.push(file);
  }
  // A fix changes some of the project's code, so with no other candidate these files are it.
  if (!files.some(({ path, role }) => role === 'code' && languageOf(path)))
    for (const file of doubtful) file.role = 'code';
  for (const [index, file] of files.entries()) {
    const old = files.find(({ path }) => path === changes[index]?.renamedFrom);
    if (old?.role === 'code' && file.role === 'code') file.renamed_from = old.path;
  }
  return files;
}
