export { assertQueueAnswers, queueExecutor } from './queue-executor.js';
export { runWorker } from './run-worker.js';
export { type GitShipment, gitShipmentSchema, receiveGit, shipClone, shipCommit } from './shipped-git.js';
export {
  caseShipmentSchema,
  ShippedSnapshots,
  type Side,
  shipCase,
  shipmentSchema,
  snapshotShipper,
} from './shipped-snapshots.js';
export type { AnyShipping, Shipping } from './shipping.js';
export { type BlobStore, blobKeysSchema } from './store/blob-store.js';
export { admitSandbox, parseAllowedAddress } from './worker-policy.js';
