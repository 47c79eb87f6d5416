import ignore from 'ignore';
import { readAsset } from '../host/index.js';

/** Tells by a path's name alone, whatever its letter case. The lists are in gitignore's syntax. */
export function fileList(name: 'credential-files' | 'analyser-settings'): (path: string) => boolean {
  const patterns = ignore({ allowRelativePaths: true }).add(readAsset(`locate/${name}.txt`));
  return (path) => patterns.ignores(path);
}
