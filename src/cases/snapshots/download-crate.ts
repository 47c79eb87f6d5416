import { writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { stringify } from 'smol-toml';
import { z } from 'zod';
import { parseJson, programOutput } from '../../host/index.js';
import type { ReleaseSource } from '../case.js';

/** How a lock file names crates.io, whichever mirror Cargo is set to use. */
const CRATES_IO = 'registry+https://github.com/rust-lang/crates.io-index';

const metadataSchema = z.object({
  packages: z.array(z.object({ name: z.string(), version: z.string(), manifest_path: z.string() })),
});

/** Has Cargo download a crate, which runs none of its code, and gives the archive's path in Cargo's cache. */
export async function downloadCrate({ name, version }: ReleaseSource, dir: string): Promise<string> {
  const own = { name: 'vulntrial-download', version: '0.0.0' };
  const dependencies = { [name]: { version: `=${version}`, 'default-features': false } };
  const manifest = { package: own, lib: { path: 'lib.rs' }, workspace: {}, dependencies };
  // A vulnerable release is often yanked, and Cargo then takes it only from a lock file.
  const locked = [
    { ...own, dependencies: [name] },
    { name, version, source: CRATES_IO },
  ];
  await writeFile(join(dir, 'Cargo.toml'), stringify(manifest));
  await writeFile(join(dir, 'Cargo.lock'), stringify({ version: 3, package: locked }));
  const reply = await programOutput('cargo', ['metadata', '--quiet', '--format-version', '1'], { cwd: dir });
  const { packages } = parseJson(metadataSchema, reply, 'cargo metadata');
  const crate = packages.find((each) => each.name === name && each.version === version);
  if (!crate) throw new Error(`cargo did not download ${name} ${version}`);
  // REGISTRY/src/INDEX/CRATE is unpacked from REGISTRY/cache/INDEX/CRATE.crate.
  const unpacked = dirname(crate.manifest_path);
  const index = dirname(unpacked);
  return join(index, '..', '..', 'cache', basename(index), `${basename(unpacked)}.crate`);
}
