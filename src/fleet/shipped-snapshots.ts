import { z } from 'zod';
import {
  describeSource,
  openSnapshots,
  packSnapshot,
  receiveSnapshot,
  type Snapshot,
  type Source,
  type SourceOptions,
} from '../cases/index.js';
import { canonicalJson } from '../host/index.js';
import { type Post, parcelSchema } from './index.js';
import { onceEach } from './once.js';

export const shipmentSchema = z.object({
  digest: z.string(),
  missing: z.array(z.string()),
  escapingLinks: z.array(z.string()),
  parcel: parcelSchema,
});
export type Shipment = z.infer<typeof shipmentSchema>;

/** The coordinator's side. A declared hash is checked here, and the digest again on the worker. */
export function snapshotShipper(options: SourceOptions, post: Post): (source: Source) => Promise<Shipment> {
  const snapshots = openSnapshots(options);
  const once = onceEach<Shipment>();
  return (source) =>
    once(canonicalJson(source), async () => {
      const snapshot = await snapshots.get(source);
      const { digest, missing, escapingLinks } = snapshot;
      return { digest, missing, escapingLinks, parcel: await post.send(packSnapshot(snapshot)) };
    });
}

/** The worker's side. A source is only a name here: no path or URL in a job is ever opened. */
export class Deliveries {
  private readonly shipments = new Map<string, Shipment>();

  constructor(private readonly post: Post) {}

  expect(source: Source, shipment: Shipment): void {
    this.shipments.set(canonicalJson(source), shipment);
  }

  readonly supplier = async (source: Source): Promise<Snapshot> => {
    const shipment = this.shipments.get(canonicalJson(source));
    if (!shipment) throw new Error(`the coordinator sent no snapshot of ${describeSource(source)}`);
    const { digest, parcel, missing, escapingLinks } = shipment;
    const tree = await receiveSnapshot(digest, (path) => this.post.receiveFile(parcel, path));
    return { ...tree, missing, escapingLinks };
  };
}
