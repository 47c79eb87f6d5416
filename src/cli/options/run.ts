import type { Command } from 'commander';
import { nonNegativeNumber, positiveInteger } from './values.js';

export interface RunFlags {
  workers?: number;
  maxCost?: number;
  concurrency?: Record<string, number>;
}

export function addRunOptions(command: Command): Command {
  return command
    .option('--workers <n>', 'trials at once (default: the cores, from 4 to 16)', positiveInteger)
    .option('--max-cost <usd>', 'stop when the run has cost this much', nonNegativeNumber)
    .option(
      '--concurrency <[provider=]n>',
      'model requests at once, for one provider or each; may be repeated',
      concurrency,
    );
}

function concurrency(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const equals = text.indexOf('=');
  return { ...earlier, [equals < 0 ? '*' : text.slice(0, equals)]: positiveInteger(text.slice(equals + 1)) };
}
