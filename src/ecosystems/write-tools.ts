import { cp, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { packagePath, readAsset } from '../host/index.js';
import { MEASURINGS } from './ecosystems.js';

/** Fills the folder that a measured sandbox has at TOOLS. Its `bin` belongs first on PATH. */
export async function writeTools(dir: string): Promise<void> {
  await cp(packagePath('assets/ecosystems'), dir, { recursive: true });
  await mkdir(join(dir, 'bin'), { recursive: true });
  for (const { asset, names } of MEASURINGS.flatMap(({ wrapper }) => wrapper ?? [])) {
    for (const name of names)
      await writeFile(join(dir, 'bin', name), readAsset(`ecosystems/${asset}`), { mode: 0o755 });
  }
}
