import { mkdir } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { createToolAgent, parseAgentSpec } from '../agents/index.js';
import { isRemote, openRepository, repositoryName } from '../cases/index.js';
import { InputError } from '../errors/index.js';
import {
  admitSandbox,
  type GitShipment,
  gitShipmentSchema,
  receiveGit,
  type Shipping,
  shipCommit,
} from '../fleet/index.js';
import { onceEach } from '../fleet/once.js';
import { withoutCredentials, withTempDir } from '../host/index.js';
import { selectBackend } from '../sandbox/index.js';
import { type AuditResult, type AuditSettings, auditTrack, type InstanceGroup } from './index.js';

const payloadSchema = z.object({ input: z.custom<InstanceGroup>(), shipment: gitShipmentSchema });
type Payload = z.infer<typeof payloadSchema>;

export const auditShipping: Shipping<AuditSettings, InstanceGroup, AuditResult, Payload> = {
  track: auditTrack,
  payloadSchema,
  // Builds use every core, and the hang oracle needs runs that are not starved.
  defaultSlots: Math.max(1, Math.floor(availableParallelism() / 4)),
  settingsToSend: (settings) => ({ ...settings, source: {} }),
  packer({ source }, blobs) {
    const once = onceEach<GitShipment>();
    return async ({ input }) => ({
      input: { ...input, repo: withoutCredentials(input.repo) },
      shipment: await once(`${input.repo} ${input.fix}`, async () =>
        shipCommit(await openRepository(input.repo, source), input.fix, blobs),
      ),
    });
  },
  async open({ agents, ...sent }, blobs, policy) {
    const settings = { ...sent, sandbox: admitSandbox(sent.sandbox, policy) };
    // The track finds a missing key or sandbox only in a trial, where it would stop the whole run.
    await selectBackend(settings.sandbox);
    for (const spec of agents.map(parseAgentSpec))
      if (spec.type !== 'static') await createToolAgent(spec, settings.model);
    return {
      run: ({ key, input: { input, shipment } }, context) =>
        withTempDir(async (dir) => {
          // A local repository's project is named after its folder.
          const { name } = repositoryName(input.repo);
          if (/^\.*$/.test(name)) throw new InputError(`${input.repo} is not the address of a repository`);
          const gitDir = join(dir, name);
          await mkdir(gitDir);
          await receiveGit(shipment, gitDir, blobs);
          const runner = await auditTrack.open({
            ...settings,
            source: { mirrors: [gitDir], offline: true },
          });
          const repo = isRemote(input.repo) ? input.repo : gitDir;
          const result = await runner.run(
            { key, input: { ...input, repo, fix: shipment.head ?? input.fix } },
            context,
          );
          return withPathRestored(result, gitDir, input.repo);
        }),
    };
  },
};

function withPathRestored(result: AuditResult, ours: string, theirs: string): AuditResult {
  return JSON.parse(JSON.stringify(result), (_name, value: unknown) =>
    typeof value === 'string' ? value.replaceAll(ours, () => theirs) : value,
  );
}
