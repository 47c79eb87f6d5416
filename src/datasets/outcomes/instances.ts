import { findFunctions } from '../../code/index.js';
import { assertReplaceable, jsonLinesOutput, writeAtomic } from '../../host/index.js';
import { present } from '../corpus/cell-values.js';
import { type CorpusOptions, openCorpus } from '../corpus/corpus.js';
import { indexRows, rowKey } from '../corpus/index-rows.js';
import { PROVENANCE_FIELDS, provenanceOf, scanFunctions } from '../corpus/scan-functions.js';
import { withDatabase } from '../tables/database.js';
import { matchToRows } from './match-outcomes.js';

/** One line of what `audit run` reads. */
export interface DatasetInstance {
  dataset: string;
  instance: string;
  repo: string;
  fix_sha: string;
  file?: string;
  function?: string;
  body?: string;
  language?: string;
  cve?: string;
  cwe?: string;
}

export interface InstancesSummary {
  out: string;
  vulnerable: number;
  instances: number;
  /** Positives that cannot be audited as they are. */
  skipped: { id: string; reason: string }[];
}

const INSTANCE_LIST = jsonLinesOutput('a list of instances', ['dataset', 'instance', 'repo', 'fix_sha']);

/** Writes every row that is labelled vulnerable as an instance for `audit run`. */
export function writeInstances(options: CorpusOptions & { out: string }): Promise<InstancesSummary> {
  return withDatabase(options, async (database) => {
    await assertReplaceable(options.out, INSTANCE_LIST);
    const corpus = await openCorpus(database, options);
    const index = await indexRows(corpus);
    const positives = index.rows.filter(({ label }) => label === 1);
    // Outcomes come back by id, so ambiguous ids must be refused before an audit is paid for.
    matchToRows(index.rows, [], 'instances');

    const instances = new Map<string, DatasetInstance>();
    const skipped: InstancesSummary['skipped'] = [];
    await scanFunctions(corpus, index, [...PROVENANCE_FIELDS, 'function'], (row, body, cells, isRepeat) => {
      if (row.label === 0 || isRepeat) return;
      const { repo, commit, file: path, language, cve, cwes } = provenanceOf(corpus, cells);
      const name = present(cells.function);
      const skip = (reason: string): void => void skipped.push({ id: rowKey(row), reason });
      if (instances.has(rowKey(row))) return skip('a repeat of an earlier row');
      if (commit === undefined) return skip('no commit');
      if (repo === undefined) return skip('no repository');
      if (row.normalSha1 === undefined && name === undefined) return skip('an empty body');
      instances.set(rowKey(row), {
        dataset: row.dataset,
        instance: row.id,
        repo,
        fix_sha: commit,
        file: path,
        function: name,
        body: body || undefined,
        language,
        cve,
        cwe: cwes[0],
      });
    });
    let text = '';
    for (const instance of instances.values()) {
      instance.function ??= await functionName(instance);
      text += `${JSON.stringify(instance)}\n`;
    }
    await writeAtomic(options.out, text);
    return { out: options.out, vulnerable: positives.length, instances: instances.size, skipped };
  });
}

/** None where the body is too damaged to tell; the audit then finds the function by its text. */
async function functionName({ file, body = '', language }: DatasetInstance): Promise<string | undefined> {
  const [first] = await findFunctions(file ?? (language === 'c' ? 'body.c' : 'body.cpp'), body);
  const beforeBrace = body.slice(0, Math.max(0, body.indexOf('{')));
  // In a damaged body, the parser may take `if (…) {` or a macro's argument for the definition.
  return first && beforeBrace.match(/([\w~$]+)\s*\(/)?.[1] === first.name ? first.name : undefined;
}
