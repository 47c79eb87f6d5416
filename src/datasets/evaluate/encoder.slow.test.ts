import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packagePath } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { correctDatasets, evaluateDetectors, formatEvaluation } from '../index.js';

const ENCODER = 'sentence-transformers/all-MiniLM-L6-v2';

/** Several gigabytes, so the quick suite's tools leave them out. */
function pythonWithTorch() {
  const home = join(process.env.VULNTRIAL_TEST_TOOLS as string, 'encoder');
  if (!existsSync(join(home, 'bin/python'))) execFileSync('python3', ['-m', 'venv', home]);
  execFileSync(join(home, 'bin/python'), ['-m', 'pip', 'install', '--quiet', 'torch', 'transformers']);
  return join(home, 'bin/python');
}

it('fine-tunes a Hugging Face encoder through the example adapter', async () => {
  const example = (name: string) => packagePath('examples/datasets', name);
  const [files, corrected] = [[example('functions.csv')], join(scratch(), 'release')];
  await correctDatasets({ files, outcomes: [example('outcomes.csv')], out: corrected });
  const settings = `--encoder ${ENCODER} --epochs 2 --learning-rate 2e-4 --max-tokens 96`;
  const detectors = [`encoder=command:'${pythonWithTorch()}' '${example('encoder.py')}' ${settings}`];

  const evaluation = await evaluateDetectors({ files, corrected, detectors, seeds: 1, threshold: 0.5 });
  console.log(formatEvaluation(evaluation));
  const results = evaluation.detectors[0].settings;
  expect(results).toHaveLength(5);
  for (const { metrics } of results) expect(metrics.auroc.value).toBeGreaterThan(0.75);
});
