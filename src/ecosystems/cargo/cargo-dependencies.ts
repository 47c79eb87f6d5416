import { posix } from 'node:path';
import { quote } from 'shlex';
import { readAsset } from '../../host/index.js';
import type { DependencyClues, InstallStep } from '../dependencies.js';
import { folderWith } from '../nearest-manifest.js';

export const MANIFEST = 'Cargo.toml';

export async function cargoSteps({ fixed, audited, changed }: DependencyClues): Promise<InstallStep[]> {
  const sources = [...audited, ...changed.filter((path) => path.endsWith('.rs'))];
  const folders = new Set(sources.flatMap((path) => folderWith([MANIFEST], path, fixed.paths) ?? []));
  if (folders.size === 0) return [];
  const manifests = [...folders].map((folder) => posix.join(folder, MANIFEST)).join('\n');
  const changesManifest = changed.some((path) => posix.basename(path).startsWith('Cargo.'));
  return [
    {
      name: 'cargo',
      script: `MANIFESTS=${quote(manifests)}\n${readAsset('ecosystems/cargo/install.sh')}`,
      revisions: changesManifest ? ['vulnerable', 'fixed'] : ['fixed'],
      network: true,
    },
  ];
}
