import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { InputError } from '../../errors/index.js';
import { RELEASE_FORMAT } from '../../formats/index.js';
import { writeJson } from '../../host/index.js';
import { sum } from '../../stats/index.js';
import { type CorpusOptions, openCorpus } from '../corpus/corpus.js';
import { indexRows, type Row } from '../corpus/index-rows.js';
import {
  type OutcomeOptions,
  outcomeFiles,
  readOutcomes,
  rejectionWarnings,
} from '../outcomes/read-outcomes.js';
import { withDatabase } from '../tables/database.js';
import { assignSplits, type KeepTogether } from './assign-splits.js';
import { datasetCard } from './dataset-card.js';
import { type FixedFunction, readFixedFunctions } from './fixed-functions.js';
import { buildReleaseFolder, fileSha256 } from './output-folder.js';
import { type CorrectionRules, planCorrection } from './plan-correction.js';
import { type PublishedChange, readPublishedChanges } from './published-changes.js';
import { RELEASE_FILE, type Release } from './release-format.js';
import { writeMerged } from './write-merged.js';
import { assertDistinctOutputs, outputOf, writeOwnFormats } from './write-own-formats.js';

export interface CorrectOptions extends CorpusOptions, OutcomeOptions, CorrectionRules {
  out: string;
  /** Published `label_changes.csv` files. */
  changes?: readonly string[];
  /** Of the split. Default 1. */
  seed?: number;
  keepTogether?: KeepTogether;
  /** Adds the fixed side of each confirmed function to the merged dataset, as VulValidate's release does. */
  addFixed?: boolean;
}

/** Builds a corrected release in `out`. The same input gives the same bytes. */
export async function correctDatasets(options: CorrectOptions): Promise<Release> {
  const { changes: changeFiles = [], seed = 1, keepTogether } = options;
  if (!options.outcomes?.length && changeFiles.length === 0) {
    throw new InputError(
      'Give the evidence to correct by: --outcomes of an audit, or a published list with --changes.',
    );
  }
  return withDatabase(options, async (database) => {
    const corpus = await openCorpus(database, options);
    assertDistinctOutputs(corpus);
    const outcomes = await readOutcomes(database, options);
    let changes: PublishedChange[] = [];
    for (const path of changeFiles) changes = changes.concat(await readPublishedChanges(database, path));
    const otherInputs = [...corpus.sideFiles, ...Object.values(outcomeFiles(options)).flat(), ...changeFiles];
    const inputs = [...corpus.files.map(({ table }) => table.path), ...otherInputs];

    return buildReleaseFolder(options.out, inputs, async (dir) => {
      const index = await indexRows(corpus);
      database.report({ stage: 'deciding', rows: index.rows.length });
      const correction = planCorrection(index, { outcomes, changes }, options);
      const fixed = options.addFixed
        ? await readFixedFunctions(corpus, index, correction)
        : new Map<Row, FixedFunction>();
      const splitOf = assignSplits(index.rows, {
        seed,
        keepTogether,
        pairs: [
          ...index.pairs.map((pair) => [pair.vulnerable, pair.fixed.normalSha1] as const),
          ...[...fixed].map(([row, { normalSha1 }]) => [row, normalSha1] as const),
        ],
        labelOf: (row) => (correction.mergedAs(row) === row ? correction.fateOf(row).label : null),
      });
      const plan = { corpus, index, correction, splitOf };
      const own = await writeOwnFormats(plan, dir);
      const merged = await writeMerged(plan, fixed, dir);

      database.report({ stage: 'computing checksums' });
      const described = async (path: string): Promise<Release['other_inputs'][number]> => ({
        input: basename(path),
        input_sha256: await fileSha256(path),
      });
      const release: Release = {
        format: RELEASE_FORMAT,
        options: {
          seed,
          keep_together: keepTogether ?? null,
          keep_unaudited: options.keepUnaudited ?? false,
          keep_duplicates: options.keepDuplicates ?? false,
          add_fixed: options.addFixed ?? false,
        },
        input_rows: sum([...index.byFile.values()].map(({ length }) => length)),
        changes: own.changes,
        files: await Promise.all(
          [...own.sizes].map(async ([file, sizes]) => ({
            ...(await described(file.table.path)),
            dataset: file.dataset,
            format: file.format,
            output: outputOf(file),
            ...sizes,
          })),
        ),
        other_inputs: await Promise.all(otherInputs.map(described)),
        merged,
        warnings: [...rejectionWarnings(outcomes), ...correction.warnings],
      };
      await writeJson(join(dir, RELEASE_FILE), release);
      await writeFile(join(dir, 'README.md'), datasetCard(release));
      return release;
    });
  });
}
