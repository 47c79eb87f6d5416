import { paragraphs, textTable } from '../../tables/index.js';
import type { Evaluation } from './evaluation-format.js';
import { detectorTable, differenceTable, testSetTable } from './evaluation-tables.js';

/** The paper's Table 6 for a terminal, with the differences that it discusses. */
export function formatEvaluation(evaluation: Evaluation): string {
  const detectors = detectorTable(evaluation);
  const splits = evaluation.splits === 'release' ? "release's" : 'original';
  return paragraphs(
    `${evaluation.datasets.join(' + ')}, on the ${splits} splits`,
    ...[detectors, ...differenceTable(evaluation), testSetTable(evaluation)].map(textTable),
    [detectors.caption, ...evaluation.warnings.map((warning) => `Warning: ${warning}`)].join('\n'),
  );
}
