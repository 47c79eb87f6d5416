import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../../errors/index.js';
import type { FolderOptions, ReportOptions } from '../../report/index.js';
import type { JsonFlag } from '../output.js';

export interface FolderFlags extends JsonFlag {
  cases?: string;
}

export interface ReportFlags extends FolderFlags {
  published?: string;
  publishedCases?: string;
  publishedProtocol: string;
  cutoff?: Record<string, number>;
}

export function addFolderOptions(command: Command): Command {
  return command
    .option('--cases <file>', "VLoc's manifest, for the repository and year of each task in its result files")
    .option('--json', 'print one JSON document');
}

export function addReportOptions(command: Command): Command {
  return addFolderOptions(
    command
      .option('--cutoff <[agent=]year>', "split a model's tasks at the end of its training data", addCutoff)
      .option('--published <csv>', 'published locate scores, to show beside ours')
      .option(
        '--published-cases <file>',
        'the cases that they were measured on; needed to rank them with ours',
      )
      .addOption(
        new Option('--published-protocol <name>', 'the protocol that they were measured under')
          .choices(['upstream', 'vulntrial'])
          .default('upstream'),
      ),
  );
}

function addCutoff(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const [, agent = '*', year] = text.match(/^(?:(.+)=)?([12]\d{3})(?:-\d\d){0,2}$/s) ?? [];
  if (!year) throw new InvalidArgumentError('Give a year, as in 2024 or openai:gpt-5=2024.');
  return { ...earlier, [agent]: Number(year) };
}

export async function folderOptionsFrom({ cases }: FolderFlags): Promise<FolderOptions> {
  return cases === undefined ? {} : { cases: await (await import('../../cases/index.js')).loadCases(cases) };
}

export async function reportOptionsFrom(flags: ReportFlags): Promise<ReportOptions> {
  if (flags.published === undefined) {
    if (flags.publishedCases)
      throw new InputError('--published-cases describes the scores of --published. Give both.');
    return { cutoffs: flags.cutoff };
  }
  const { readPublishedScores } = await import('../../locate/report/published.js');
  const { cases } = await folderOptionsFrom({ cases: flags.publishedCases });
  const scores = await readPublishedScores(flags.published);
  return {
    cutoffs: flags.cutoff,
    published: { scores, protocol: flags.publishedProtocol, tasks: cases?.map(({ id }) => id) },
  };
}
