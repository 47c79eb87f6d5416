import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeTree } from '../../host/index.js';
import { type SandboxChoice, selectBackend } from '../../sandbox/index.js';
import type { SandboxedSpec } from '../agent-spec.js';
import { readEnvironment } from '../environment.js';
import type { ToolAgent, Workplace } from '../episode.js';
import { checkGateway } from '../gateway/open-gateway.js';
import type { ModelSettings } from '../model-settings.js';
import { createRedactor } from '../redact.js';
import { requireLinux } from './diagnose.js';
import { installProgram } from './install-program.js';
import { PROGRAMS } from './programs.js';
import { runInSandbox } from './run-in-sandbox.js';

/** A missing key is refused before a program is downloaded. */
export async function createSandboxedAgent(
  spec: SandboxedSpec,
  settings: ModelSettings,
  choice: SandboxChoice,
): Promise<ToolAgent> {
  const { text: name, program, provider, model } = spec;
  requireLinux(spec);
  await checkGateway({ name, provider, model, settings });
  if (program) await installProgram(program);
  const redact = createRedactor((await readEnvironment()).keys);

  return {
    confined: true,
    sandboxed: { protocol: 'sandboxed', agent_version: program && PROGRAMS[program].version },
    async run(episode, context) {
      const workplace = episode.workplace ?? (await emptyWorkplace(choice));
      context.signal.throwIfAborted();
      // The cache may have been emptied since the last trial.
      const installation = program && (await installProgram(program));
      // Not in the cache, whose path may be too long for a socket.
      const dir = await mkdtemp(join(tmpdir(), 'vulntrial-'));
      try {
        return await runInSandbox({ spec, settings, installation, redact, dir, episode, workplace }, context);
      } finally {
        await removeTree(dir);
      }
    },
  };
}

/** For an episode with no tree, such as a question from memory. */
async function emptyWorkplace(choice: SandboxChoice): Promise<Workplace> {
  const spec = { mounts: [], workdir: '/tmp', hidePackages: { buildSources: true } };
  return { backend: await selectBackend(choice), spec };
}
