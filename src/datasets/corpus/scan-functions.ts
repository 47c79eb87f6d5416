import { type Cells, scanTable } from '../tables/scan-table.js';
import { parseCommit, parseCve, parseCwes, present } from './cell-values.js';
import { type Corpus, type CorpusFile, columnsOf } from './corpus.js';
import type { Field } from './formats.js';
import { fileOf, languageFor, repositoryOf } from './provenance.js';

export interface Provenance {
  project?: string;
  commit?: string;
  commitUrl?: string;
  repo?: string;
  file?: string;
  language?: string;
  cwes: string[];
  cve?: string;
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

/** Streams the bodies of a file that has been indexed, with the cells of `fields`. */
export async function scanFunctions(
  corpus: Corpus,
  file: CorpusFile,
  fields: readonly Field[],
  visit: (body: string, cells: Cells<Field>, position: number) => void,
): Promise<void> {
  await scanTable(corpus.database, file.table, columnsOf(file, fields), (cells, position) =>
    visit(cells.body ?? '', cells, position),
  );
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
