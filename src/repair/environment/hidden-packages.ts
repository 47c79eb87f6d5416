import { join } from 'node:path';
import { toolchainsForTests } from '../../ecosystems/index.js';
import { readText } from '../../host/index.js';
import type { SandboxSpec } from '../../sandbox/index.js';
import { isRegularFile } from '../patches/changes.js';
import type { Environment } from './environment.js';

const PACKAGE_NAME = /^(@\w[\w.-]*\/)?\w[\w.-]*$/;
const MAX_MANIFESTS = 200;

/** The host's programs for a sandbox that runs an agent's code, with no other release of the project in them. */
export async function programsForTests(
  environment: Environment,
): Promise<Pick<SandboxSpec, 'toolchains' | 'hidePackages'>> {
  const { task, built, repo } = environment;
  const manifests = built.files.filter((path) => /^(packages\/[^/]+\/)?package\.json$/.test(path));
  const declared = await Promise.all(
    manifests.slice(0, MAX_MANIFESTS).map((path) => packageName(repo, path)),
  );
  const modules = built.files.flatMap(
    (path) => /^(?:src\/|lib\/)?(\w+)\/__init__\.py$/.exec(path)?.[1] ?? [],
  );
  const named = [...declared, ...modules].filter((name) => PACKAGE_NAME.test(name));
  const scripts = [task.scripts.tests, task.runner.command];
  return {
    toolchains: toolchainsForTests(built.toolchains, scripts, task.meta.toolchains),
    hidePackages: { named },
  };
}

/** Empty for a manifest that cannot be read: that is for the project's own tests to complain of. */
export async function packageName(repo: string, path: string): Promise<string> {
  try {
    return (await isRegularFile(repo, path))
      ? String(JSON.parse(await readText(join(repo, path))).name ?? '')
      : '';
  } catch {
    return '';
  }
}
