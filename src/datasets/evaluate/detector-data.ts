import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import type { Label } from '../corpus/cell-values.js';
import type { Corpus } from '../corpus/corpus.js';
import { type RowIndex, rowKey } from '../corpus/index-rows.js';
import { scanFunctions } from '../corpus/scan-functions.js';
import { LineWriter } from '../tables/line-writer.js';
import type { Study, Training } from './study.js';

/** JSON Lines of `id`, `idx`, `func` and, except in `predict`, `target`. */
export interface DetectorData {
  train: string;
  valid: string;
  /** The validation and test functions of every setting. No test label is in any file. */
  predict: string;
}

export function detectorData(dir: string, training: Training): DetectorData {
  const path = (name: string): string => join(dir, 'data', `${name}.jsonl`);
  return { train: path(`${training}-train`), valid: path(`${training}-valid`), predict: path('predict') };
}

export async function writeDetectorData(
  corpus: Corpus,
  index: RowIndex,
  study: Study,
  dir: string,
): Promise<void> {
  const predict = new LineWriter(detectorData(dir, 'O').predict);
  const labelled = study.trainings.map((training) => {
    const { train, valid } = detectorData(dir, training);
    return { training, train: new LineWriter(train), valid: new LineWriter(valid) };
  });
  const unwritten = new Map(study.items.map(({ row }, idx) => [row, idx]));
  await scanFunctions(corpus, index, [], (row, func) => {
    const idx = unwritten.get(row) ?? -1;
    const item = study.items[idx];
    if (!item) return;
    unwritten.delete(row);
    const line = { id: rowKey(row), idx, func };
    if (item.split !== 'train') predict.writeJson(line);
    for (const writers of labelled) {
      const target = item.labels[writers.training];
      if (item.split !== 'test' && target !== null) writers[item.split].writeJson({ ...line, target });
    }
  });
  for (const writer of [predict, ...labelled.flatMap(({ train, valid }) => [train, valid])]) writer.close();
}

export async function* functionsIn(
  path: string,
): AsyncGenerator<{ idx: number; func: string; target: Label }> {
  // Newer releases of `readline` also end a line at U+2028, which a function may hold.
  let unfinished = '';
  for await (const chunk of createReadStream(path, 'utf8')) {
    const lines = `${unfinished}${chunk}`.split('\n');
    unfinished = lines.pop() as string;
    for (const line of lines) yield JSON.parse(line);
  }
}
