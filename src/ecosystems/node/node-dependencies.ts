import { dayAfter } from '../day-after.js';
import type { DependencyClues, InstallStep } from '../dependencies.js';
import { declaredPackages } from './node-package.js';

/** Node looks here for any module under TREE, and the tree itself stays as the commit has it. */
export const NODE_MODULES = '/node_modules';

const MOCHA_SETTINGS = /^(\.mocharc\.\w+|test\/mocha\.opts)$/;

export async function nodeInstallSteps(clues: DependencyClues): Promise<InstallStep[]> {
  const { fixed, fixDate } = clues;
  if (!fixed.paths.includes('package.json')) return [];
  const { runtime, development, imported } = await declaredPackages(clues);
  const settings = await Promise.all(fixed.paths.filter((path) => MOCHA_SETTINGS.test(path)).map(fixed.read));
  const named = new Set([...imported, 'mocha', ...(settings.join(' ').match(/[@\w.-]+/g) ?? [])]);
  const forTests = Object.entries(development).filter(([name]) => named.has(name));
  const dependencies = { ...Object.fromEntries(forTests), ...runtime };
  if (Object.keys(dependencies).length === 0) return [];
  const install = 'npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps';
  const locked = fixed.paths.includes('package-lock.json');
  const script = [
    'mkdir /tmp/project && cd /tmp/project && mv "$INSTALLED/package.json" . || exit',
    ...(locked ? ['cp /src/package-lock.json .'] : []),
    // A commit may ask for a release that came out after it.
    fixDate && !locked
      ? `${install} --before ${dayAfter(fixDate)} || ${install} || exit`
      : `${install} || exit`,
    // This one lists the addresses that the packages came from.
    'rm -f node_modules/.package-lock.json && cp -a node_modules/. "$INSTALLED"',
  ].join('\n');
  const files = { 'package.json': JSON.stringify({ private: true, dependencies }) };
  return [{ name: 'node', target: NODE_MODULES, script, files, revisions: ['fixed'], network: true }];
}
