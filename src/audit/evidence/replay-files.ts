import { readdirSync } from 'node:fs';
import { measuringOfTree } from '../../ecosystems/index.js';
import { packagePath, readAsset } from '../../host/index.js';
import type { AuditRecord } from './record.js';
import { replayScript } from './scripts.js';

/** The files with which a package replays where there is no vulntrial, by their paths in it. */
export function replayFiles({ binding: { ecosystem }, attempts }: AuditRecord): Record<string, string> {
  const measuring = measuringOfTree(ecosystem);
  const files = {
    'replay.sh': replayScript(attempts, measuring?.guest),
    'replay/compiler.sh': readAsset('ecosystems/native/compiler.sh'),
    Dockerfile: readAsset('audit/Dockerfile'),
  };
  if (!measuring?.guest) return files;
  const tools = readdirSync(packagePath(`assets/ecosystems/${ecosystem}`)).map((name) => [
    `replay/${ecosystem}/${name}`,
    readAsset(`ecosystems/${ecosystem}/${name}`),
  ]);
  const needs = '# The code under test runs in a guest, so this package needs QEMU.\n';
  const packages = ['build-essential', ...measuring.packages].join(' ');
  const Dockerfile = files.Dockerfile.replace(/^ARG PACKAGES=.*/m, `${needs}ARG PACKAGES="${packages}"`);
  return { ...files, ...Object.fromEntries(tools), Dockerfile };
}
