import { symlink } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';
import { removeAbandonedTempDirs, withTempDir } from '../../host/index.js';

export interface DatasetProgress {
  /** Such as `reading train.csv`. */
  stage: string;
  rows?: number;
  /** From 0 to 1, where it is known. */
  fraction?: number;
  /** Worth a line of its own that stays. */
  notable?: boolean;
}

export interface ProgressOptions {
  onProgress?: (progress: DatasetProgress) => void;
}

export interface Database {
  connection: DuckDBConnection;
  /** A new name in a folder that goes away with the database. */
  tempPath(): string;
  /** A link to a file under a name that DuckDB cannot take for a pattern or a URL. */
  plainPath(path: string): Promise<string>;
  report(progress: DatasetProgress): void;
}

// Each thread holds its own read buffers, so the number of threads bounds the memory.
const MAX_THREADS = 4;

export async function withDatabase<Result>(
  { onProgress }: ProgressOptions,
  use: (database: Database) => Promise<Result>,
): Promise<Result> {
  const { DuckDBInstance } = await import('@duckdb/node-api');
  await removeAbandonedTempDirs();
  return withTempDir(async (dir) => {
    const instance = await DuckDBInstance.create(':memory:', {
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
      memory_limit: '768MiB',
      // One more than the cores, since a thread waits while JavaScript hashes its rows.
      threads: String(Math.min(availableParallelism() + 1, MAX_THREADS)),
      temp_directory: join(dir, 'spill'),
    });
    const connection = await instance.connect();
    let names = 0;
    const tempPath = (): string => join(dir, `table-${names++}`);
    try {
      await connection.run('SET enable_progress_bar = true; SET enable_progress_bar_print = false');
      return await use({
        connection,
        tempPath,
        async plainPath(path) {
          const link = tempPath();
          await symlink(resolve(path), link);
          return link;
        },
        report: (progress) => onProgress?.(progress),
      });
    } finally {
      connection.closeSync();
      instance.closeSync();
    }
  });
}

/** Runs a long statement and reports how far it is. */
export async function runWithProgress(database: Database, stage: string, sql: string): Promise<void> {
  function report(): void {
    const { percentage } = database.connection.progress;
    database.report({ stage, fraction: percentage > 0 ? Math.min(percentage / 100, 1) : undefined });
  }
  const timer = setInterval(report, 500);
  try {
    report();
    await database.connection.run(sql);
  } finally {
    clearInterval(timer);
  }
}

export function sqlText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export function sqlName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
