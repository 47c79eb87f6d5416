import { copyFile, mkdir, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../errors/index.js';
import { parseJson, readText } from '../../host/index.js';
import { fileSha256 } from '../release/output-folder.js';

/**
 * What was tried and what was seen. Anything else stays out: the verdict, the witness that only a
 * confirmation has, the map that lists both, and whatever a later version adds.
 */
const RAW_PURPOSES = ['source', 'binding', 'driver', 'log', 'measurement', 'history', 'replay'];

const evidenceMapSchema = z.object({
  files: z.array(z.object({ purpose: z.string(), path: z.string(), sha256: z.string() })),
});

/** Copies an audit's evidence package without its decision, and returns the files. `name` is for errors. */
export async function copyRawEvidence(
  from: string,
  to: string,
  name: string = from,
): Promise<{ path: string; purpose: string }[]> {
  const mapPath = join(from, 'EVIDENCE_MAP.json');
  const { files } = parseJson(evidenceMapSchema, await readText(mapPath), mapPath);
  const root = await realpath(from);
  const raw = files.filter(({ purpose }) => RAW_PURPOSES.includes(purpose));
  for (const { path, sha256 } of raw) {
    // A package may come from anyone, and packets are handed on: no link or `..` may bring in other files.
    const source = `${root}/${path}`;
    const intact =
      (await realpath(source).catch(() => undefined)) === source && (await fileSha256(source)) === sha256;
    if (!intact)
      throw new InputError(
        `${name}: ${path} is not the file that EVIDENCE_MAP.json lists. Run \`audit verify\`.`,
      );
    await mkdir(dirname(join(to, path)), { recursive: true });
    await copyFile(source, join(to, path));
  }
  return raw;
}
