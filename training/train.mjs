// Rebuilds the ranker's weights and prints its cross-validation figures. See docs/localizer.md.
import { Command } from 'commander';
import { loadCases } from '../dist/cases/index.js';
import { addSourceOptions, sourceOptionsFrom } from '../dist/cli/options/source.js';
import { InputError } from '../dist/errors/index.js';
import { packagePath, readText, writeAtomic, writeJson } from '../dist/host/index.js';
import { crossFit } from './cross-fit.mjs';
import { examplesOf } from './examples.mjs';
import { refuseExcluded } from './exclusions.mjs';
import { curveOf, report } from './report.mjs';

const log = (text) => console.error(`${process.uptime().toFixed(0)} s: ${text}`);

async function train(flags) {
  const lists = await Promise.all(
    [flags.exclude, packagePath('training/demo-packages.txt')].map((file) => readText(file)),
  );
  const sets = [];
  for (const [set, file] of Object.entries({
    development: flags.cases,
    wider: flags.wider,
    'held-out': flags.heldOut,
  })) {
    const cases = file ? await loadCases(file) : [];
    refuseExcluded(cases, lists.join('\n').split('\n'));
    const unusable = cases.find(
      ({ files, fixed, vulnerable }) => !files?.length || fixed.type !== 'git' || vulnerable.type !== 'git',
    );
    if (unusable)
      throw new InputError(`${unusable.origin}: training needs a case's commits and its \`files\``);
    sets.push([set, cases]);
  }
  const examples = [];
  for (const [set, cases] of sets) {
    const read = await examplesOf(cases, sourceOptionsFrom(flags), (project) => log(`read ${project}`));
    examples.push(...read.map((example) => ({ ...example, set })));
  }
  const { weights, results } = crossFit(examples, { ablate: flags.ablation, log });
  // One signal a line.
  await writeAtomic(
    flags.out,
    `${JSON.stringify(weights, null, 1).replace(/\[\s+(\S+)\s+(\S+)\s+\]/g, '[$1 $2]')}\n`,
  );
  if (flags.results) await writeJson(flags.results, results);
  console.log(report(results));
  if (flags.chart) {
    const { curveChart } = await import('./curve-chart.mjs');
    await writeAtomic(flags.chart, curveChart(curveOf(results.filter(({ set }) => set === 'development'))));
  }
}

const program = new Command('node training/train.mjs')
  .requiredOption('--cases <file>', 'the development cases')
  .requiredOption(
    '--exclude <file>',
    'repositories kept for evaluation, one a line; a case from one is an error',
  )
  .option('--wider <file>', 'more cases to train on', packagePath('training/cases/wider.jsonl'))
  .option('--no-wider')
  .option(
    '--held-out <file>',
    'cases that no cross-validated model trains on',
    packagePath('training/cases/held-out.jsonl'),
  )
  .option('--no-held-out')
  .option('--no-ablation', 'skip measuring what each group of signals adds')
  .option('--out <file>', 'where the weights go', packagePath('assets/ranker/weights.json'))
  .option('--results <file>', "write each case's ranking there, to read the misses")
  .option('--chart <file>', 'write the curve of File F1 against true negative rate there, as SVG');
addSourceOptions(program);
try {
  await train(program.parse().opts());
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
