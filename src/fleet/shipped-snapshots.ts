import { z } from 'zod';
import {
  type Case,
  describeSource,
  openSnapshots,
  packSnapshot,
  receiveSnapshot,
  type Snapshot,
  type Source,
  type SourceOptions,
} from '../cases/index.js';
import { canonicalJson, memoizer, withoutCredentials } from '../host/index.js';
import { type BlobStore, blobKeysSchema } from './store/blob-store.js';

export const shipmentSchema = z.object({
  digest: z.string(),
  missing: z.array(z.string()),
  escapingLinks: z.array(z.string()),
  keys: blobKeysSchema,
});
export type Shipment = z.infer<typeof shipmentSchema>;

export const caseShipmentSchema = z.partialRecord(z.enum(['vulnerable', 'fixed']), shipmentSchema);
type CaseShipment = z.infer<typeof caseShipmentSchema>;
export type Side = keyof CaseShipment;

/** The coordinator's side. A declared hash is checked here, and the digest again on the worker. */
export function snapshotShipper(
  options: SourceOptions,
  blobs: BlobStore,
): (source: Source) => Promise<Shipment> {
  const snapshots = openSnapshots(options);
  const once = memoizer<Shipment>();
  return (source) =>
    once(canonicalJson(source), async () => {
      const snapshot = await snapshots.get(source);
      const { digest, missing, escapingLinks } = snapshot;
      return { digest, missing, escapingLinks, keys: await blobs.send(packSnapshot(snapshot)) };
    });
}

/** Ships the given sides of a case. The case that comes back holds no credential, so it may enter the queue. */
export async function shipCase<Item extends Pick<Case, Side>>(
  item: Item,
  sides: readonly Side[],
  ship: (source: Source) => Promise<Shipment>,
): Promise<{ case: Item; snapshots: CaseShipment }> {
  const snapshots: CaseShipment = {};
  for (const side of sides) snapshots[side] = await ship(item[side]);
  return {
    case: { ...item, vulnerable: publicSource(item.vulnerable), fixed: publicSource(item.fixed) },
    snapshots,
  };
}

function publicSource(source: Source): Source {
  return source.type === 'git' ? { ...source, repo: withoutCredentials(source.repo) } : source;
}

/** The worker's side. A source is only a name here: no path or URL in a job is ever opened. */
export class ShippedSnapshots {
  private readonly shipments = new Map<string, Shipment>();

  constructor(private readonly blobs: BlobStore) {}

  add(source: Source, shipment: Shipment): void {
    this.shipments.set(canonicalJson(source), shipment);
  }

  addCase(item: Pick<Case, Side>, { vulnerable, fixed }: CaseShipment): void {
    if (vulnerable) this.add(item.vulnerable, vulnerable);
    if (fixed) this.add(item.fixed, fixed);
  }

  readonly supplier = async (source: Source): Promise<Snapshot> => {
    const shipment = this.shipments.get(canonicalJson(source));
    if (!shipment) throw new Error(`the coordinator sent no snapshot of ${describeSource(source)}`);
    const { digest, keys, missing, escapingLinks } = shipment;
    const tree = await receiveSnapshot(digest, (path) => this.blobs.receiveFile(keys, path));
    return { ...tree, missing, escapingLinks };
  };
}
