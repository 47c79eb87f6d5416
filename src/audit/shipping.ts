import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { createToolAgent, parseAgentSpec } from '../agents/index.js';
import { isRemote, openRepository, repositoryName, type SnapshotOptions } from '../cases/index.js';
import { InputError } from '../errors/index.js';
import {
  admitSandbox,
  type BlobStore,
  caseShipmentSchema,
  type GitShipment,
  gitShipmentSchema,
  receiveGit,
  ShippedSnapshots,
  type Shipping,
  shipCase,
  shipCommit,
  snapshotShipper,
} from '../fleet/index.js';
import { memoizer, withoutCredentials, withTempDir } from '../host/index.js';
import { selectBackend } from '../sandbox/index.js';
import { withCommitIds } from './source/open-target.js';
import type { AuditRequest, CaseRequest, CommitRequest } from './source/requests.js';
import { type AuditResult, type AuditSettings, auditTrack, defaultAuditWorkers } from './track.js';

const commitPayloadSchema = z.object({ input: z.custom<CommitRequest>(), shipment: gitShipmentSchema });
const casePayloadSchema = z.object({ input: z.custom<CaseRequest>(), snapshots: caseShipmentSchema });
const payloadSchema = z.union([commitPayloadSchema, casePayloadSchema]);
type Payload = z.infer<typeof payloadSchema>;

/** Runs the trial on the worker, with sources that reach only what the coordinator sent. */
type RunWith = (input: AuditRequest, source: SnapshotOptions) => Promise<AuditResult>;

export const auditShipping: Shipping<AuditSettings, AuditRequest, AuditResult, Payload> = {
  track: auditTrack,
  payloadSchema,
  defaultSlots: defaultAuditWorkers(),
  settingsToSend: (settings) => ({ ...settings, source: {} }),
  packer({ source = {} }, blobs) {
    const once = memoizer<GitShipment>();
    const ship = snapshotShipper(source, blobs);
    return async ({ input }) => {
      if ('case' in input) {
        const resolved = await withCommitIds(input.case, source);
        const { case: item, snapshots } = await shipCase(resolved, ['vulnerable', 'fixed'], ship);
        return { input: { ...input, case: item }, snapshots };
      }
      const shipment = await once(`${input.repo} ${input.fix}`, async () =>
        shipCommit(await openRepository(input.repo, source), input.fix, blobs),
      );
      return { input: { ...input, repo: withoutCredentials(input.repo) }, shipment };
    };
  },
  async open({ agents, ...sent }, blobs, policy) {
    const allowed = policy.setup ? 'allowed' : 'refused';
    const downloads = policy.sources.offline ? 'skipped' : allowed;
    const settings: AuditSettings = { ...sent, sandbox: admitSandbox(sent.sandbox, policy), downloads };
    // The track finds a missing key or sandbox only in a trial, where it would stop the whole run.
    await selectBackend(settings.sandbox);
    for (const spec of agents.map(parseAgentSpec))
      if (spec.type !== 'static') await createToolAgent(spec, settings.model);
    return {
      run({ key, input: payload }, context) {
        const runWith: RunWith = async (input, source) =>
          (await auditTrack.open({ ...settings, source })).run({ key, input }, context);
        return 'shipment' in payload ? runCommit(payload, blobs, runWith) : runCase(payload, blobs, runWith);
      },
    };
  },
};

function runCase(
  { input, snapshots }: z.infer<typeof casePayloadSchema>,
  blobs: BlobStore,
  runWith: RunWith,
): Promise<AuditResult> {
  // A commit's repository would be opened on this machine.
  if (!input.case) throw new InputError('an audit job names a commit, and brings a case');
  const received = new ShippedSnapshots(blobs);
  received.addCase(input.case, snapshots);
  return runWith(input, { offline: true, supplier: received.supplier });
}

function runCommit(
  { input, shipment }: z.infer<typeof commitPayloadSchema>,
  blobs: BlobStore,
  runWith: RunWith,
): Promise<AuditResult> {
  // A case's sources would be opened on this machine.
  if ('case' in input) throw new InputError('an audit job names a case, and brings a commit');
  return withTempDir(async (dir) => {
    // A local repository's project is named after its folder.
    const { name } = repositoryName(input.repo);
    if (/^\.*$/.test(name)) throw new InputError(`${input.repo} is not the address of a repository`);
    const gitDir = join(dir, name);
    await mkdir(gitDir);
    await receiveGit(shipment, gitDir, blobs);
    const repo = isRemote(input.repo) ? input.repo : gitDir;
    const fix = shipment.head ?? input.fix;
    const result = await runWith({ ...input, repo, fix }, { mirrors: [gitDir], offline: true });
    return withPathRestored(result, gitDir, input.repo);
  });
}

function withPathRestored(result: AuditResult, ours: string, theirs: string): AuditResult {
  return JSON.parse(JSON.stringify(result), (_name, value: unknown) =>
    typeof value === 'string' ? value.replaceAll(ours, () => theirs) : value,
  );
}
