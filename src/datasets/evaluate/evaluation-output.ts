import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { assertReplaceable, assertReplaceableFolder, jsonOutput, type OutputKind } from '../../host/index.js';
import { detectorData } from './detector-data.js';
import { type DetectorSpec, isProgram } from './detector-spec.js';
import { EVALUATION_FILE } from './evaluation-file.js';

const EVALUATION = jsonOutput('an evaluation', ['format', 'test_sets', 'resamples']);
const DETECTOR_DATA: OutputKind = {
  name: "a detector's data",
  recognizes: (text) => /^\{"id":"[^\n]*?","idx":\d+,"func":/.test(text),
};
const TRAINING_FOLDER = /^[OC]-seed-\d+$/;
const TRAINING_FILE =
  /^(model\/.*|program|started|trained|predicted|(train|predict)\.log|(scores|lines)\.jsonl)$/;

/** Refuses a folder in which an evaluation would replace something else. It comes before any training. */
export async function assertEvaluationReplaceable(
  out: string,
  specs: readonly DetectorSpec[],
): Promise<void> {
  await assertReplaceable(join(out, EVALUATION_FILE), EVALUATION);
  const programs = specs.filter(isProgram);
  if (programs.length === 0) return;
  const paths = new Set([detectorData(out, 'O'), detectorData(out, 'C')].flatMap(Object.values));
  for (const path of paths) await assertReplaceable(path, DETECTOR_DATA);
  for (const { name } of programs) {
    const dir = join(out, 'detectors', name);
    const folders = await readdir(dir).catch(() => []);
    for (const folder of folders.filter((each) => TRAINING_FOLDER.test(each)))
      await assertReplaceableFolder(join(dir, folder), {
        name: 'an earlier training',
        isOwn: (file) => TRAINING_FILE.test(file),
      });
  }
}
