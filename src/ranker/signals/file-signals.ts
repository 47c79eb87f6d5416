import type { SummarizedFile } from '../candidates.js';
import { type Columns, ofLargest, ofTotal, pickRows, ranks, toColumns } from './columns.js';
import { ENTRY_STEM, folderOf, stemOf, subjectOf } from './path-parts.js';
import type { TreeIndex } from './tree-index.js';

const BUILT = /(^|\/)(dist|build|out|umd|esm|cjs|es|bundles?|min)\/|[.-](bundle|umd|esm|min)\./;
const TOOLING = /(^|\/)(\.[^/]+|scripts?|tools?|hack|contrib|website|site|bench\w*|perf|ci|migrations?)\//;
const COMMAND = /(^|\/)(cmd|bin|cli)(\/|\.)/;
const FRONT_END = /(^|\/)(ui|web|webapp|frontend|static|public|assets|components)\/|\.(vue|svelte|[jt]sx)$/;
const CORE = /^(src|lib|pkg|internal|core)\//;
const DECLARATIONS = /^(types?|const(ant)?s|errors?|interfaces?|doc|version)$|Exception$/i;
const TEST_LIKE = /test|mock|fake|dummy/i;
const MINIFIED_LINE = 200;

function isMachineMade({ kind, size, summary: { measures } }: SummarizedFile): boolean {
  return kind === 'generated' || measures.generatedNote > 0 || size / measures.lines > MINIFIED_LINE;
}

/** How much logic a file holds, with little credit for what nobody wrote by hand. */
function bulkOf(file: SummarizedFile): number {
  const { codeLines, branches } = file.summary.measures;
  const own = file.kind === 'source' && !isMachineMade(file) && !BUILT.test(file.path);
  return (1 + codeLines + 4 * branches) * (own ? 1 : 0.03);
}

export interface FileSignals {
  bulk: Float64Array;
  /** The signals that no question changes, for some of the files. */
  columns(indexes: readonly number[]): Columns;
}

export function fileSignals(index: TreeIndex): FileSignals {
  const { files, graph, siblings, testBytes } = index;
  const bulk = Float64Array.from(files, bulkOf);
  const share = ofTotal(bulk);
  const subjects = files.map(({ path }) => subjectOf(path));
  const tests = subjects.map((subject) => testBytes.get(subject) ?? 0);
  const namesakes = new Map<string, number>();
  for (const subject of subjects) namesakes.set(subject, (namesakes.get(subject) ?? 0) + 1);
  const dialectShare = new Map<string, number>();
  const folders = new Map<number[], { share: number; most: number }>();
  for (const [at, { dialect }] of files.entries()) {
    const own = share[at] as number;
    dialectShare.set(dialect, (dialectShare.get(dialect) ?? 0) + own);
    const folder = folders.get(siblings[at] as number[]) ?? { share: 0, most: 0 };
    folders.set(siblings[at] as number[], { share: folder.share + own, most: Math.max(folder.most, own) });
  }
  const uses = graph.uses.map(({ length }) => length);
  const relative: Columns = {
    'size.share': share,
    'size.ofLargest': ofLargest(bulk),
    'size.rank': ranks(bulk),
    'role.testsOfLargest': ofLargest(tests),
    'graph.users': graph.users,
    'graph.usersOfLargest': ofLargest(graph.users),
    'graph.uses': uses,
    'graph.usesOfLargest': ofLargest(uses),
  };
  const signalsOf = (at: number): Record<string, number | boolean> => {
    const file = files[at] as SummarizedFile;
    const { path, kind, summary } = file;
    const { measures } = summary;
    const perLine = (count: number): number => count / (measures.codeLines + 1);
    const folder = folders.get(siblings[at] as number[]) as { share: number; most: number };
    const stem = stemOf(path);
    return {
      'size.lines': measures.codeLines,
      'size.branches': measures.branches,
      'size.words': summary.words.length,
      'size.branching': perLine(measures.branches),
      'size.looping': perLine(measures.loops),
      'size.calling': perLine(measures.calls),
      'size.indexing': perLine(measures.indexings),
      'size.comparing': perLine(measures.comparisons),
      'size.numbers': perLine(measures.numbers),
      'size.strings': perLine(measures.strings),
      'size.comments': measures.commentBytes / (measures.commentBytes + measures.codeBytes + 1),
      'size.functionLength': measures.codeLines / (measures.functions + 1),
      'size.nesting': measures.deepestNesting,
      'role.source': kind === 'source',
      'role.template': kind === 'template',
      'role.machineMade': isMachineMade(file),
      'role.built': BUILT.test(path),
      'role.tooling': TOOLING.test(path),
      'role.command': COMMAND.test(path),
      'role.frontEnd': FRONT_END.test(path),
      'role.core': CORE.test(path),
      'role.declarations': DECLARATIONS.test(stem),
      'role.testLike': TEST_LIKE.test(path),
      'role.entry': ENTRY_STEM.test(stem),
      'role.namesFolder': folderOf(path).endsWith(stem),
      'role.depth': path.split('/').length,
      'role.dialectShare': dialectShare.get(file.dialect) ?? 0,
      'role.tests': (tests[at] as number) / (file.size + 100),
      'role.namesakes': namesakes.get(subjects[at] as string) ?? 1,
      'graph.siblings': siblings[at]?.length ?? 1,
      'graph.folderShare': folder.share,
      'graph.ofLargestSibling': (share[at] as number) / folder.most,
    };
  };
  const known: Record<string, number | boolean>[] = [];
  const remembered = (at: number): Record<string, number | boolean> => {
    known[at] ??= signalsOf(at);
    return known[at];
  };
  return {
    bulk,
    columns: (indexes) => ({ ...pickRows(relative, indexes), ...toColumns(indexes.map(remembered)) }),
  };
}
