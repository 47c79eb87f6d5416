import { followMoves, type ParsedFile, parseFiles } from '../../cases/index.js';
import { type CodeFunction, grammarOf, isInlineTest, isLinked } from '../../code/index.js';
import { ecosystemOf, ecosystemOfTree, measuringOf } from '../../ecosystems/index.js';
import type { Binding, BoundFunction, BoundLabel, Label } from '../model/binding.js';
import { bindFunction, functionId, namesRedefinedIn } from './bind-functions.js';
import { type Candidate, findLabelled } from './bind-label.js';
import { matchBody } from './body-match.js';
import { barrierOfFile } from './file-roles.js';
import type { AuditTarget } from './open-target.js';
import { readFix, type SourceFile } from './read-fix.js';
import type { AuditRequest } from './requests.js';

/** The first stage, source binding: finds each labelled function on both sides of the fix. */
export async function bindFix(
  { fix, names, labelOf }: AuditTarget,
  { labels: given, testPaths = [] }: Pick<AuditRequest, 'labels' | 'testPaths'>,
): Promise<{ binding: Binding; sources: SourceFile[] }> {
  const labelled = (given ?? []).flatMap(({ file }) => file ?? []);
  const { files, versions, sources, missing } = await readFix(fix, { labelled, testPaths });
  const parsed = await parseFiles(versions);

  const isTest = ({ path }: ParsedFile): boolean =>
    files.some((file) => file.path === path && file.role !== 'code');
  const isTestCode = (file: ParsedFile, code: CodeFunction | undefined): boolean =>
    isTest(file) || (code !== undefined && isInlineTest(file.path, file.before.text, code.startOffset));
  const code = parsed.filter((file) => !isTest(file));
  followMoves(code);
  const changed = code.flatMap((file) =>
    file.changed.flatMap(({ before }) => (before && !isTestCode(file, before) ? { file, code: before } : [])),
  );
  const paths = files.map(({ path }) => path);
  const grammars = new Map(
    parsed.map((file) => [
      file,
      isLinked(file.path) ? grammarOf(file.path, file.before.text, paths) : undefined,
    ]),
  );
  const grammarOfFile = (file: ParsedFile): string | undefined => grammars.get(file);
  const wanted: { label: Label; found: Candidate | string }[] = given
    ? await Promise.all(
        given.map(async (label) => ({ label, found: await findLabelled(label, parsed, grammarOfFile) })),
      )
    : changed.map((found) => ({ label: labelOf(functionId(found.file, found.code)), found }));

  const redefined = namesRedefinedIn(code);
  const functions = new Map<string, BoundFunction>();
  for (const found of [...changed, ...wanted.map((one) => one.found)]) {
    if (typeof found === 'string' || functions.has(functionId(found.file, found.code))) continue;
    const bound = await bindFunction(found.file, found.code, redefined);
    const grammar = grammarOfFile(found.file);
    functions.set(bound.id, { ...bound, ...(grammar && { generated_from: grammar }) });
  }
  const has = async (path: string): Promise<boolean> => (await fix.before.read(path)) !== undefined;
  const kernelTree = await has('Kbuild');
  const ofTree = await ecosystemOfTree(has);
  const labelling = wanted.map(async ({ label, found }): Promise<BoundLabel> => {
    if (typeof found === 'string') return { ...label, function_id: null, body_match: null, barrier: found };
    const { path, before } = found.file;
    const obstacle = measuringOf(path, ofTree)?.guest?.obstacleOf(path, before.text);
    return {
      ...label,
      file: path,
      ...(grammarOfFile(found.file) && { generated_from: grammarOfFile(found.file) }),
      function: found.code.name,
      function_id: functionId(found.file, found.code),
      body_match: label.body === undefined ? null : await matchBody(path, label.body, found.code.text),
      barrier: isTestCode(found.file, found.code)
        ? "a function of the project: this one is test code, and the fixed revision's tests run on both sides"
        : barrierOfFile(path, before.text, { kernelTree, ofTree }),
      ...(obstacle && { obstacle }),
    };
  });
  const labels = await Promise.all(labelling);
  const skipped = parsed.flatMap((file) =>
    file.changed
      .filter(({ before }) => isTestCode(file, before) || !before)
      .map(({ before, after }) => ({
        file: file.path,
        function: (before ?? after)?.name ?? '',
        reason: isTestCode(file, before) ? 'test code' : 'added by the fix',
      })),
  );
  // A fix of a tree's tools for user space is audited like any other project.
  const ecosystem = labels
    .map(({ file = '', barrier }) => (barrier ? undefined : ecosystemOf(file, ofTree)))
    .find((one) => one?.tree)?.name;
  const bound = {
    ...(ecosystem && { ecosystem }),
    files,
    functions: [...functions.values()],
    labels,
    skipped,
  };
  return { binding: { ...names, ...bound, test_paths: testPaths, missing_paths: missing }, sources };
}
