import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../errors/index.js';
import { packagePath, parseJson, programOutput, runProgram, withTempDir } from '../../host/index.js';
import type { ReleaseSource, SnapshotFile } from '../case.js';
import { downloadCrate } from './download-crate.js';
import { readTar, readZip, withoutTopFolder } from './read-archive.js';

interface Registry {
  /** Names and exact versions only: a client would take a path, a URL or a range too, and may run its code. */
  name: RegExp;
  version: RegExp;
  download(release: ReleaseSource, dir: string): Promise<SnapshotFile[]>;
}

const goReplySchema = z.object({ Zip: z.string().optional(), Error: z.string().optional() });

const REGISTRIES: Record<ReleaseSource['registry'], Registry> = {
  npm: {
    name: /^(@\w[\w.-]*\/)?\w[\w.-]*$/,
    version: /^\d+\.\d+\.\d+([-+][\w.+-]+)?(?<!\.tgz|\.tar|\.gz)$/,
    async download({ name, version }, dir) {
      const spec = `${name}@${version}`;
      await programOutput('npm', [
        'pack',
        spec,
        '--ignore-scripts',
        '--loglevel=error',
        '--pack-destination',
        dir,
      ]);
      const [archive = ''] = await readdir(dir);
      return withoutTopFolder(await readTar(join(dir, archive), spec));
    },
  },
  pypi: {
    name: /^\w[\w.-]*$/,
    version: /^\d[\w.!+-]*$/,
    async download({ name, version }, dir) {
      const script = packagePath('assets/cases/download_release.py');
      const archive = (await programOutput('python3', [script, name, version, dir])).trim();
      const where = `${name} ${version}`;
      if (archive.endsWith('.whl')) return readZip(archive, where);
      return withoutTopFolder(await (archive.endsWith('.zip') ? readZip : readTar)(archive, where));
    },
  },
  go: {
    name: /^\w[\w.~/-]*$/,
    version: /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/,
    async download({ name, version }, dir) {
      const spec = `${name}@${version.replace(/^v?/, 'v')}`;
      const { stdout, stderr } = await runProgram('go', ['mod', 'download', '-json', spec], { cwd: dir });
      if (stdout.length === 0) throw new Error(`go cannot download ${spec}: ${stderr.trim()}`);
      const reply = parseJson(goReplySchema, stdout.toString(), 'go mod download');
      if (reply.Zip === undefined) throw new Error(`go cannot download ${spec}: ${reply.Error}`);
      const files = await readZip(reply.Zip, spec);
      return files.map((file) => ({ ...file, path: file.path.replace(/^[^@]*@[^/]*\//, '') }));
    },
  },
  cargo: {
    name: /^[A-Za-z][\w-]*$/,
    version: /^\d+\.\d+\.\d+([-+][\w.+-]+)?$/,
    async download(release, dir) {
      const archive = await downloadCrate(release, dir);
      return withoutTopFolder(await readTar(archive, `${release.name} ${release.version}`));
    },
  },
};

export function checkRelease({ registry, name, version }: ReleaseSource): void {
  if (!REGISTRIES[registry].name.test(name))
    throw new InputError(`"${name}" is not a package name of ${registry}`);
  if (!REGISTRIES[registry].version.test(version))
    throw new InputError(`"${version}" is not one exact version`);
}

/** Downloads through the user's own client, and so with their registry, proxy and credentials. */
export function readRelease(release: ReleaseSource): Promise<SnapshotFile[]> {
  checkRelease(release);
  return withTempDir((dir) => REGISTRIES[release.registry].download(release, dir));
}
