import { type Command, Option } from 'commander';
import { nonNegativeNumber, positiveInteger } from './values.js';

export interface RunFlags {
  workers?: number;
  maxCost?: number;
  concurrency?: Record<string, number>;
  queue?: string;
  store?: string;
  lease?: number;
}

export function addRunOptions(command: Command): Command {
  return command
    .option('--workers <n>', 'trials at once (default: the cores, from 4 to 16)', positiveInteger)
    .option('--max-cost <usd>', 'stop when the run has cost this much', nonNegativeNumber)
    .option(
      '--concurrency <[provider=]n>',
      'model requests at once, for one provider or each; may be repeated',
      concurrency,
    )
    .addOption(queueOption('have `vulntrial worker` processes do the trials, through Redis or Valkey'))
    .addOption(storeOption())
    .option(
      '--lease <seconds>',
      'with --queue: how long a silent worker keeps its trials (default: 30)',
      positiveInteger,
    );
}

/** It has no parser, since commander would show a value that one refuses, password and all. */
export function queueOption(description: string): Option {
  return new Option('--queue <url>', description);
}

export function storeOption(): Option {
  return new Option(
    '--store <place>',
    "where a queue's files travel: s3://BUCKET/PREFIX or a shared folder (default: Redis)",
  ).env('VULNTRIAL_STORE');
}

function concurrency(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const equals = text.indexOf('=');
  return { ...earlier, [equals < 0 ? '*' : text.slice(0, equals)]: positiveInteger(text.slice(equals + 1)) };
}
