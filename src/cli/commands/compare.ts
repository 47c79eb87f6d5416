import type { Command } from 'commander';
import type { CompareOptions, Source } from '../../report/index.js';
import { COMPARED_METRICS } from '../../tracks.js';
import { choice } from '../options/values.js';
import { EXIT, printResult } from '../output.js';
import { addFolderOptions, type FolderFlags, folderOptionsFrom } from '../report/report-flags.js';

interface CompareFlags extends FolderFlags, Omit<CompareOptions, 'metrics'> {
  agent?: string;
  metric?: CompareOptions['metrics'];
}

export function register(program: Command): void {
  addFolderOptions(
    program
      .command('compare')
      .description('set run B against run A, task by task; exits with 1 if B is significantly worse')
      .argument('<a>', 'the reference')
      .argument('<b>', 'the candidate; it may be the same folder')
      .option('--agent <spec>', 'the agent on both sides, where a folder has several')
      .option('--agent-a <spec>', "A's agent")
      .option('--agent-b <spec>', "B's agent")
      .addOption(choice('--metric <name...>', 'compare only these', COMPARED_METRICS)),
  ).action(compare);
}

async function compare(a: string, b: string, flags: CompareFlags): Promise<void> {
  const { compareRuns } = await import('../../report/compare/compare-runs.js');
  const { formatComparison } = await import('../../report/compare/format-comparison.js');
  const { withFolders } = await import('../../report/inputs/folders.js');
  const { readSources } = await import('../../report/inputs/sources.js');
  const { agent, agentA = agent, agentB = agent, metric: metrics } = flags;
  const comparison = await withFolders([a, b], await folderOptionsFrom(flags), async (folders) => {
    const [first, second = first] = (await readSources(folders)) as [Source, Source?];
    return compareRuns(first, second, { agentA, agentB, metrics });
  });
  printResult(flags, comparison, formatComparison);
  if (comparison.regression) process.exitCode = EXIT.checkFailed;
}
