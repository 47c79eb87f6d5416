import type { Command } from 'commander';
import { InputError } from '../../errors/index.js';
import { withInterrupt } from '../interrupt.js';
import { queueOption, storeOption } from '../options/run.js';
import {
  addRegistryTokensOption,
  addSandboxOptions,
  type SandboxFlags,
  sandboxChoiceFrom,
} from '../options/sandbox.js';
import { addSourceOptions, type SourceFlags, sourceOptionsFrom } from '../options/source.js';
import { collect, positiveInteger } from '../options/values.js';
import { type JsonFlag, printNote, printResult } from '../output.js';

interface WorkerFlags extends SandboxFlags, SourceFlags, JsonFlag {
  queue?: string;
  store?: string;
  workers?: number;
  allowApiBase?: string[];
  allowAgent?: string[];
  allowSetup?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('worker')
    .description('do the trials of runs that were started with --queue')
    .addOption(queueOption('the Redis or Valkey server to take trials from').env('VULNTRIAL_QUEUE'))
    .addOption(storeOption())
    .option('--workers <n>', 'trials at once (default: as in a local run)', positiveInteger)
    .option(
      '--allow-api-base <[provider=]url>',
      "an address that this worker's keys may go to; may be repeated",
      collect,
    )
    .option('--allow-agent <spec>', 'a sarif: or command: agent that may run here; may be repeated', collect)
    .option('--allow-setup', "set up repair tasks and install an audit's dependencies, with the network");
  addSourceOptions(addRegistryTokensOption(addSandboxOptions(command)))
    .option('--json', 'on stopping, print the counts as JSON')
    .action(work);
}

async function work(flags: WorkerFlags): Promise<void> {
  const { queue, store, workers: slots } = flags;
  if (queue === undefined) throw new InputError('No queue was named. Give --queue redis://HOST:PORT.');
  const { parseAllowedAddress, runWorker } = await import('../../fleet/index.js');
  const shippings = await (await import('../../tracks.js')).loadShippings();
  const { tendingCache } = await import('../cache-use.js');
  const policy = {
    apiBases: (flags.allowApiBase ?? []).map(parseAllowedAddress),
    agents: (flags.allowAgent ?? []).map((text) => text.trim()),
    setup: flags.allowSetup ?? false,
    sandbox: sandboxChoiceFrom(flags),
    sources: sourceOptionsFrom(flags),
  };
  // This removes the sandboxes that a killed worker left. Without a back end, runs that need one are declined.
  await (await import('../../sandbox/index.js')).selectBackend(policy.sandbox).catch(() => {});
  const counts = { scored: 0, errors: 0 };
  const onTrial: Parameters<typeof runWorker>[0]['onTrial'] = (key, { outcome }) => {
    counts[outcome.status === 'scored' ? 'scored' : 'errors'] += 1;
    const how = outcome.status === 'scored' ? 'scored' : `error: ${outcome.error}`;
    printNote(`${key.case} (${key.agent}, ${key.variant}): ${how}`);
  };
  const options = { queue, store, slots, shippings, policy, onNote: printNote, onTrial };
  await withInterrupt((signal) => tendingCache(() => runWorker({ ...options, signal })));
  printResult(flags, counts, () => `${counts.scored} trials scored here, and ${counts.errors} errors.`);
}
