import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { cacheDir } from '../../host/index.js';

/** Lets the product install Joern and PyTorch as it does for a user, but only once for all runs of the tests. */
export function keepDetectorTools(): void {
  const kept = join(process.env.VULNTRIAL_TEST_TOOLS as string, 'detectors');
  for (const dir of [kept, cacheDir()]) mkdirSync(dir, { recursive: true });
  symlinkSync(kept, cacheDir('detectors'));
}
