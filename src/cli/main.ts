#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { packageVersion } from '../host/package-path.js';
import { asksForJson } from './asks-for-json.js';
import { EXIT, printFailure } from './output.js';
import { SUMMARIES } from './summaries.js';

type CommandModule = { register(program: Command): void };

const program = new Command('vulntrial')
  .description('Measure security agents on real, publicly fixed vulnerabilities.')
  .version(packageVersion())
  .exitOverride();

// Only the command that is named is loaded. The others are just listed.
const words = process.argv.slice(2).filter((word) => word !== '--');
const named = words[words[0] === 'help' ? 1 : 0] ?? '';
if (/^[a-z]+$/.test(named) && existsSync(new URL(`commands/${named}.js`, import.meta.url))) {
  ((await import(`./commands/${named}.js`)) as CommandModule).register(program);
} else for (const [name, summary] of Object.entries(SUMMARIES)) program.command(name).summary(summary);

// These commands fill the cache. Pruning spares what they use, and its limit is applied when they end.
if (['audit', 'cases', 'demo', 'locate', 'mcp', 'repair', 'scan', 'worker'].includes(named)) {
  program
    .hook('preAction', async () => (await import('./cache-use.js')).enterCache())
    .hook('postAction', async () => (await import('./cache-use.js')).leaveCache());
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
    printFailure(error, { json: asksForJson(program, process.argv.slice(2)), shown });
    process.exitCode = EXIT.badInput;
  }
}
