import { existsSync } from 'node:fs';
import { mkdir, mkdtemp } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { withoutName } from '../../agents/index.js';
import type { Source } from '../../cases/index.js';
import { InputError, SetupError } from '../../errors/index.js';
import {
  admitSandbox,
  blobKeysSchema,
  ShippedSnapshots,
  type Shipping,
  shipmentSchema,
  snapshotShipper,
} from '../../fleet/index.js';
import { makeTempDir, memoizer, removeTree } from '../../host/index.js';
import type { RepositoryAccess } from '../environment/repository-access.js';
import { commitsOf, resolveSource } from '../environment/revisions.js';
import {
  type RepairInput,
  type RepairResult,
  type RepairSettings,
  repairTrack,
  starterTasksDir,
} from '../index.js';
import { loadTask, type RepairTask } from '../tasks/load-task.js';
import { FIX_FILE } from '../tasks/task-files.js';
import { accessShipmentSchema, accessShipper, receiveAccess } from './shipped-access.js';

const payloadSchema = z.object({
  folder: blobKeysSchema,
  /** The snapshots are in the order of `sourcesOf`. A task that needs none has none. */
  snapshots: z.array(shipmentSchema),
  access: accessShipmentSchema,
});
type Payload = z.infer<typeof payloadSchema>;

export const repairShipping: Shipping<RepairSettings, RepairInput, RepairResult, Payload> = {
  track: repairTrack,
  payloadSchema,
  settingsToSend: (settings) => ({ ...settings, environment: { ...settings.environment, mirrors: [] } }),
  packer(settings, blobs) {
    const ship = snapshotShipper(settings.environment, blobs);
    const shipAccess = accessShipper(settings.environment, blobs);
    const once = memoizer<Payload>();
    async function packTask(dir: string): Promise<Payload> {
      const task = await loadTask(dir);
      // Only the oracle may need the two commits of a task that clones its own code.
      const wanted =
        task.meta.source !== undefined ||
        (settings.agents.map(withoutName).includes('baseline:oracle') && !existsSync(join(dir, FIX_FILE)));
      const shipping = Promise.all((wanted ? sourcesOf(task) : []).map(ship));
      const snapshots = await (task.meta.source ? shipping : shipping.catch(() => []));
      return {
        snapshots,
        access: await shipAccess(task),
        folder: await blobs.sendFolder(dir, { follow: true }),
      };
    }
    return ({ key, input }) =>
      once(key.case, () => packTask(input.taskDir ?? join(starterTasksDir(), key.case)));
  },
  async open({ agents, model, maxTurns, environment }, blobs, policy) {
    if (!policy.setup)
      throw new SetupError(
        "a repair task's set-up is a script that gets the network. Allow it with --allow-setup.",
      );
    const shipped = new ShippedSnapshots(blobs);
    const accesses = new Map<string, RepositoryAccess>();
    const own = {
      mirrors: policy.sources.mirrors,
      offline: policy.sources.offline || environment.offline,
      testTimeoutSeconds: environment.testTimeoutSeconds,
      sandbox: admitSandbox(environment.sandbox, policy),
      supplier: shipped.supplier,
      accesses,
    };
    const runner = await repairTrack.open({ agents, maxTurns, model, environment: own });
    const home = await makeTempDir();
    const once = memoizer<string>();
    async function unpackTask(id: string, { folder, snapshots, access }: Payload): Promise<string> {
      if (id !== basename(id) || id === '..')
        throw new InputError(`"${id}" is not the name of a task's folder`);
      const dir = join(await mkdtemp(join(home, 'task-')), id);
      await mkdir(dir);
      await blobs.receiveFolder(folder, dir);
      const task = await loadTask(dir);
      accesses.set(dir, await receiveAccess(task, access, { home, blobs, own: policy.sources }));
      for (const [index, source] of sourcesOf(task).entries())
        if (snapshots[index]) shipped.add(source, snapshots[index]);
      return dir;
    }
    return {
      async run({ key, input }, context) {
        const taskDir = await once(key.case, () => unpackTask(key.case, input));
        return runner.run({ key, input: { taskDir } }, context);
      },
      async close() {
        await runner.close?.();
        await removeTree(home);
      },
    };
  },
};

/** The vulnerable and the fixed revision, as the track will ask for them. */
function sourcesOf(task: RepairTask): Source[] {
  const revisions = task.meta.source ?? commitsOf(task);
  return revisions
    ? [revisions.vulnerable, revisions.fixed].map((each) => resolveSource(each, task.dir))
    : [];
}
