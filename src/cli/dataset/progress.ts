import type { DatasetProgress } from '../../datasets/index.js';
import { printable } from '../../host/printable.js';
import { printNote } from '../output.js';

const QUIET_START_MS = 1000;
const LOG_INTERVAL_MS = 2000;
const ERASE_LINE = '\r\x1b[K';

/** One line that rewrites itself on a terminal, and a line now and then in a log. Quick commands show none. */
export async function withProgress<Result>(
  work: (onProgress: (progress: DatasetProgress) => void) => Promise<Result>,
): Promise<Result> {
  const { stderr } = process;
  let nextLine = Date.now() + QUIET_START_MS;
  try {
    return await work(({ stage, rows, fraction, notable }) => {
      const details = [
        rows && `${rows.toLocaleString('en-US')} rows`,
        fraction !== undefined && fraction >= 0.01 && `${Math.floor(100 * fraction)}%`,
      ].filter(Boolean);
      const line = [stage, ...details].join(', ');
      if (stderr.isTTY) stderr.write(ERASE_LINE);
      if (notable) printNote(line);
      else if (stderr.isTTY) stderr.write(printable(line).slice(0, (stderr.columns || 80) - 1));
      else if (Date.now() >= nextLine) {
        nextLine = Date.now() + LOG_INTERVAL_MS;
        printNote(line);
      }
    });
  } finally {
    if (stderr.isTTY) stderr.write(ERASE_LINE);
  }
}
