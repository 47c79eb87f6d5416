import { existsSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { cacheDir, sha256, writeAtomic } from '../../host/index.js';
import type { DatasetProgress } from '../tables/database.js';
import { functionGraph } from './function-graph.js';
import { installJoern, Joern } from './joern.js';
import { parseBodies } from './parse-bodies.js';

/** Raise it when a body would get another graph. */
const GRAPH_VERSION = '2';
/** A batch ends at whichever comes first. They bound the memory of both processes. */
const BATCH_BODIES = 500;
const BATCH_CHARACTERS = 300_000;

export function graphsDir(): string {
  return cacheDir('graphs', sha256(GRAPH_VERSION).slice(0, 16));
}

/** Gzipped JSON of a `FunctionGraph`, or of null if the body has none. `graphs.py` follows the same rule. */
export function graphPath(body: string): string {
  const digest = sha256(body);
  return join(graphsDir(), digest.slice(0, 2), `${digest.slice(2)}.json.gz`);
}

/** Stores the graph of each body that the cache lacks. Joern is not needed if it lacks none. */
export async function cacheGraphs(
  bodies: AsyncIterable<string> | Iterable<string>,
  report: (progress: DatasetProgress) => void,
): Promise<{ built: number }> {
  let joern: Joern | undefined;
  let built = 0;
  try {
    for await (const batch of missingBatches(bodies)) {
      joern ??= new Joern(await installJoern((stage) => report({ stage, notable: true })));
      report({ stage: 'building graphs', rows: built });
      const functions = await parseBodies(joern, batch);
      await Promise.all(
        batch.map((body, index) => {
          const parsed = functions[index];
          return writeAtomic(
            graphPath(body),
            gzipSync(JSON.stringify(parsed ? functionGraph(parsed) : null)),
          );
        }),
      );
      built += batch.length;
    }
  } finally {
    await joern?.close();
  }
  // Pruning goes by this time. A cache that is empty or read-only has none to set.
  await utimes(graphsDir(), new Date(), new Date()).catch(() => {});
  return { built };
}

async function* missingBatches(bodies: AsyncIterable<string> | Iterable<string>): AsyncGenerator<string[]> {
  let batch = new Set<string>();
  let characters = 0;
  for await (const body of bodies) {
    if (batch.has(body) || existsSync(graphPath(body))) continue;
    batch.add(body);
    characters += body.length;
    if (batch.size < BATCH_BODIES && characters < BATCH_CHARACTERS) continue;
    yield [...batch];
    [batch, characters] = [new Set(), 0];
  }
  if (batch.size > 0) yield [...batch];
}
