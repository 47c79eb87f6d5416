import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, vi } from 'vitest';
import { scratch } from '../../testing/index.js';
import { conformance, limitConformance } from '../testing/conformance/index.js';
import { podmanChoice } from '../testing/index.js';
import { PATIENTLY } from '../testing/shell-sandbox.js';

// Docker's own client, with Podman serving Docker's API on a private socket.
const choice = { ...podmanChoice(), backend: 'docker' } as const;
let service: ChildProcess;

beforeAll(async () => {
  const socket = join(scratch(), 'engine');
  service = spawn('podman', ['system', 'service', '--time=120', `unix://${socket}`], {
    stdio: 'ignore',
    cwd: scratch(),
  });
  await vi.waitUntil(() => existsSync(socket), PATIENTLY);
  Object.assign(process.env, { DOCKER_HOST: `unix://${socket}`, DOCKER_CONFIG: scratch() });
  delete process.env.DOCKER_CONTEXT;
});
afterAll(async () => {
  service.kill();
  await once(service, 'exit');
});

// Podman's side of that API cannot take a comma or a quote in a path.
conformance(choice, 'a b');
limitConformance(choice);
