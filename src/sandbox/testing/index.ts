import { join } from 'node:path';
import { type SandboxChoice, selectBackend } from '../index.js';

/** Built by scripts/test-tools/sandbox.sh: Debian with the usual text tools, ripgrep, git and Python. */
export const TEST_IMAGE = 'localhost/vulntrial-test:1';

/** For a CLI child that uses Podman. */
export const podmanEnv = {
  CONTAINERS_CONF: join(process.env.VULNTRIAL_TEST_TOOLS as string, 'containers.conf'),
};

export const podmanFlags = ['--sandbox', 'podman', '--image', TEST_IMAGE];

/** Also gives this process the settings that Podman needs. */
export function podmanChoice(): SandboxChoice {
  Object.assign(process.env, podmanEnv);
  return { backend: 'podman', image: TEST_IMAGE };
}

export function podmanBackend() {
  return selectBackend(podmanChoice());
}
