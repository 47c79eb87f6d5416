import { toolchainsForTests } from '../../ecosystems/index.js';
import type { SandboxSpec } from '../../sandbox/index.js';
import type { Environment } from './environment.js';
import { filesAt, LAYOUTS } from './task-layout.js';

const PACKAGE_NAME = /^(@\w[\w.-]*\/)?\w[\w.-]*$/;

/** The host's programs for a sandbox that runs an agent's code, with no other release of the project in them. */
export async function programsForTests(
  environment: Environment,
): Promise<Pick<SandboxSpec, 'toolchains' | 'hidePackages'>> {
  const { task, built, repo } = environment;
  const own = await Promise.all(
    LAYOUTS.map(({ ownPackages }) => ownPackages?.(filesAt(repo, built.files)) ?? []),
  );
  const scripts = [task.scripts.tests, task.runner.command];
  return {
    toolchains: toolchainsForTests(built.toolchains, scripts, task.meta.toolchains),
    hidePackages: { named: own.flat().filter((name) => PACKAGE_NAME.test(name)) },
  };
}
