#!/usr/bin/env node
import { readdirSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { packageVersion } from '../host/package-path.js';
import { EXIT, printFailure } from './output.js';

type CommandModule = { register(program: Command): void };

const program = new Command('vulntrial')
  .description('Measure security agents on real, publicly fixed vulnerabilities.')
  .version(packageVersion())
  .exitOverride();

const available = readdirSync(new URL('commands', import.meta.url)).flatMap(
  (file) => file.match(/^([a-z]+)\.js$/)?.[1] ?? [],
);
const named = available.filter((name) => name === process.argv[2]);
const modules = await Promise.all(
  (named.length > 0 ? named : available).map(
    (name): Promise<CommandModule> => import(`./commands/${name}.js`),
  ),
);
for (const { register } of modules) register(program);

// These commands fill the cache. Pruning spares what they use, and its limit is applied when they end.
if (['audit', 'cases', 'demo', 'locate', 'mcp', 'repair', 'scan', 'worker'].includes(process.argv[2] ?? '')) {
  program
    .hook('preAction', async () => (await import('./fleet/tend-cache.js')).enterCache())
    .hook('postAction', async () => (await import('./fleet/tend-cache.js')).leaveCache());
}

// A reader such as `head` may close the pipe before the output ends.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  const shown = error instanceof CommanderError;
  if (!shown || error.exitCode !== 0) {
    printFailure(error, { json: / --(json|format[ =]json)( |$)/.test(process.argv.join(' ')), shown });
    process.exitCode = EXIT.badInput;
  }
}
