import { type Cells, scanTable } from '../tables/scan-table.js';
import { parseCommit, parseCve, parseCwes, present } from './cell-values.js';
import { type Corpus, columnsOf } from './corpus.js';
import type { Field } from './formats.js';
import type { Row, RowIndex } from './index-rows.js';
import { fileOf, languageFor, repositoryOf } from './provenance.js';
import type { CommitFacts } from './side-file.js';

export interface Provenance extends CommitFacts {
  project?: string;
  commit?: string;
  file?: string;
  language?: string;
}

export const PROVENANCE_FIELDS: Field[] = [
  'project',
  'commit',
  'commit_url',
  'repo',
  'file',
  'file_url',
  'language',
  'cwe',
  'cve',
];

/**
 * Streams the bodies of an indexed corpus, with the cells of `fields`.
 * `isRepeat` marks a line of a paired file that repeats a row of another file.
 */
export async function scanFunctions(
  { database, files }: Corpus,
  { byFile }: RowIndex,
  fields: readonly Field[],
  visit: (row: Row, body: string, cells: Cells<Field>, isRepeat: boolean) => void,
): Promise<void> {
  for (const file of files) {
    await scanTable(database, file.table, columnsOf(file, fields), (cells, position) => {
      const row = byFile.get(file)?.[position] as Row;
      visit(row, cells.body ?? '', cells, row.file !== file || row.position !== position);
    });
  }
}

/** A row's own cells come first, and a side file fills the gaps. */
export function provenanceOf({ commits }: Corpus, cells: Cells<Field>): Provenance {
  const commit = parseCommit(cells.commit);
  const side = commit === undefined ? undefined : commits.get(commit);
  const commitUrl = present(cells.commit_url) ?? side?.commitUrl;
  const stated = present(cells.repo) ?? side?.repo;
  const file = present(cells.file) ?? fileOf(cells.file_url ?? '');
  const cwes = parseCwes(cells.cwe);
  return {
    project: present(cells.project)?.normalize(),
    commit,
    commitUrl,
    repo: repositoryOf(commitUrl ?? '') ?? stated,
    file,
    language: languageFor(file, present(cells.language)),
    cwes: cwes.length > 0 ? cwes : (side?.cwes ?? []),
    cve: parseCve(cells.cve) ?? side?.cve,
  };
}
