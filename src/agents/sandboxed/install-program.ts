import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, readdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { errorMessage, SetupError } from '../../errors/index.js';
import { cacheDir, memoizer, programOutput, sha256, withTempDir } from '../../host/index.js';
import { PROGRAMS, type ProgramBuild, type ProgramName } from './programs.js';

export interface Installation extends ProgramBuild {
  /** The unpacked package, in the cache. It is there whole or not at all. */
  dir: string;
}

const installs = memoizer<void>();

/** Where a program is or would be installed. */
export function installationOf(name: ProgramName): Installation {
  const { builds } = PROGRAMS[name];
  const build = builds[process.arch];
  if (!build) {
    const known = Object.keys(builds).join(' and ');
    throw new SetupError(`${name} is built for ${known}, and this machine is ${process.arch}. Use another.`);
  }
  return { ...build, dir: cacheDir('agents', sha256(build.integrity).slice(0, 32)) };
}

/** Downloads through the user's own npm, and so with their registry and proxy. Nothing of the package runs here. */
export async function installProgram(name: ProgramName): Promise<Installation> {
  const installation = installationOf(name);
  const { dir } = installation;
  if (existsSync(dir)) return installation;
  try {
    await installs(dir, () => withTempDir((scratch) => download(installation, scratch)));
    return installation;
  } catch (cause) {
    // Another process has installed it meanwhile.
    if (existsSync(dir)) return installation;
    throw new SetupError(
      `${name} could not be installed. Check that \`npm pack ${installation.package}\` works here. ${errorMessage(cause)}`,
      { cause },
    );
  } finally {
    installs.forget(dir);
  }
}

async function download(installation: Installation, scratch: string): Promise<void> {
  const flags = ['--ignore-scripts', '--loglevel=error', '--pack-destination', scratch];
  await programOutput('npm', ['pack', installation.package, ...flags]);
  const [name = ''] = await readdir(scratch);
  const archive = join(scratch, name);

  const hash = createHash('sha512');
  await pipeline(createReadStream(archive), hash);
  if (`sha512-${hash.digest('base64')}` !== installation.integrity)
    throw new Error("The registry's archive is not the one that this version of vulntrial pins.");

  const { extract } = await import('tar');
  await extract({ file: archive, cwd: scratch, preserveOwner: false, strict: true });
  await mkdir(dirname(installation.dir), { recursive: true });
  await rename(join(scratch, 'package'), installation.dir);
}
