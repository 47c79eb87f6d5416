import { type Command, Option } from 'commander';
import { type JsonFlag, printResult } from '../output.js';

export function register(program: Command): void {
  const cache = program.command('cache').description('show or shrink the cache of snapshots and builds');
  cache
    .command('info')
    .description('where the cache is, and what it holds')
    .option('--json', 'print JSON')
    .action(info);
  cache
    .command('prune')
    .description('remove what has gone unused for longest')
    .option('--max-size <size>', 'as in 500MiB or 20GiB (default: VULNTRIAL_CACHE_LIMIT, or 50GiB)')
    .addOption(new Option('--all', 'remove all that no running command uses').conflicts('maxSize'))
    .option('--json', 'print JSON')
    .action(prune);
}

async function info(flags: JsonFlag): Promise<void> {
  const { cacheInfo, formatSize } = await import('../../cases/index.js');
  const { plainGrid, textTable } = await import('../../tables/index.js');
  const found = await cacheInfo();
  const limit = found.limit_bytes === null ? 'no limit' : `a limit of ${formatSize(found.limit_bytes)}`;
  const rows = Object.entries(found.parts).map(([part, { bytes }]) => [part, formatSize(bytes)]);
  const table = textTable(plainGrid(['Part', 'Size'], rows));
  printResult(flags, found, () => `${found.dir}: ${formatSize(found.bytes)}, with ${limit}\n\n${table}`);
}

async function prune(flags: JsonFlag & { maxSize?: string; all?: boolean }): Promise<void> {
  const { formatSize, parseSize, pruneCache } = await import('../../cases/index.js');
  const size = flags.all ? '0' : flags.maxSize;
  const pruning = await pruneCache(size === undefined ? undefined : parseSize(size, '--max-size'));
  const [before, after] = [pruning.bytes_before, pruning.bytes_after].map(formatSize);
  const spared =
    pruning.spared > 0 ? ` ${pruning.spared} more stay, since a running command may need them.` : '';
  const text = `Removed ${pruning.removed.length} entries: from ${before} to ${after}.${spared}`;
  printResult(flags, pruning, () => text);
}
