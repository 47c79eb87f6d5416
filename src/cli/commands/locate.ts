import type { Command } from 'commander';
import { GRANULARITIES, PROTOCOLS } from '../../locate/settings.js';
import type { LocateFlags } from '../locate/locate-flags.js';
import { addLocatorOptions } from '../options/locator.js';
import { addRunOptions } from '../options/run.js';
import { sinceOption } from '../options/since.js';
import { addSourceOptions } from '../options/source.js';
import { choice, positiveInteger } from '../options/values.js';

export function register(program: Command): void {
  const command = program
    .command('locate')
    .description('measure how well agents find vulnerable files (VLoc Bench)')
    .option('--cases <file>', 'JSON Lines of cases, or a VLoc manifest')
    .option('--zips <dir>', "a manifest's folder of zips (default: ghsa-vulns beside it)")
    .option('--out <dir>', 'the run folder; the same command resumes it')
    .addOption(choice('--phases <phases>', 'a: vulnerable, b: patched (default: ab)', ['a', 'b', 'ab']))
    .option('--closed-book', 'also ask each model without the code, to measure its memory')
    .addOption(choice('--granularity <unit>', 'what agents are asked for (default: file)', GRANULARITIES))
    .option('--repeats <n>', 'trials of each task (default: 1)', positiveInteger)
    .option('--case <id...>', 'only these cases')
    .addOption(sinceOption())
    .option('--n-limit <n>', 'only the first n cases; 0 takes all', (text) =>
      text === '0' ? 0 : positiveInteger(text),
    )
    .addOption(
      choice('--protocol <name>', "upstream keeps VLoc Bench's command check and scoring", PROTOCOLS),
    )
    .addOption(
      choice('--labels <rule>', 'label from the diff by this rule, in place of declared labels', PROTOCOLS),
    )
    .option('--sarif-by-cwe', "count only an analyser's findings of the CWE asked for")
    .option('--json', 'print one JSON document');
  addLocatorOptions(addRunOptions(addSourceOptions(command)))
    .optionsGroup("As in VLoc Bench's harness:")
    .option('--config <file>', 'its YAML config; flags go before it')
    .option('--model-name <id>', 'the model at --api-base')
    .option('--runner <name>', 'vllm, vllm_qwen_3_5, vllm_gemma_4 or vllm_antares')
    .option('--output-dir <dir>', 'the same as --out')
    .option('--resume', 'always on')
    .option('--retry [value]', 'always on: errors are run again')
    .action(async (flags: LocateFlags) => (await import('../locate/run.js')).locate(flags));
}
