import { z } from 'zod';
import { openSnapshots, type Source } from '../cases/index.js';
import { errorMessage, SetupError } from '../errors/index.js';
import {
  admitSandbox,
  ShippedSnapshots,
  type Shipping,
  shipmentSchema,
  snapshotShipper,
} from '../fleet/index.js';
import { withoutCredentials } from '../host/index.js';
import {
  type LocateInput,
  type LocateResult,
  type LocateSettings,
  locateTrack,
  requireScorable,
} from './index.js';

type Settings = LocateSettings & { agents: string[] };
type Side = 'vulnerable' | 'fixed';

const payloadSchema = z.object({
  input: z.custom<LocateInput>(),
  snapshots: z.array(z.tuple([z.enum(['vulnerable', 'fixed']), shipmentSchema])),
});
type Payload = z.infer<typeof payloadSchema>;

export const locateShipping: Shipping<Settings, LocateInput, LocateResult, Payload> = {
  track: locateTrack,
  payloadSchema,
  settingsToSend: (settings) => ({ ...settings, sources: {} }),
  packer(settings, blobs) {
    const ship = snapshotShipper(settings.sources, blobs);
    const store = openSnapshots(settings.sources);
    return async ({ input }) => {
      const { case: item, phase } = input;
      const snapshots: Payload['snapshots'] = [];
      try {
        for (const side of sidesOf(input, settings)) snapshots.push([side, await ship(item[side])]);
        await requireScorable(item, store, settings);
      } catch (error) {
        if (error instanceof SetupError) throw error;
        throw new Error(`${item.origin}: ${errorMessage(error)}`, { cause: error });
      }
      const sources = { vulnerable: nameOf(item.vulnerable), fixed: nameOf(item.fixed) };
      return { input: { phase, case: { ...item, ...sources } }, snapshots };
    };
  },
  async open(settings, blobs, policy) {
    const shipped = new ShippedSnapshots(blobs);
    const sources = { offline: true, supplier: shipped.supplier };
    const runner = await locateTrack.open({
      ...settings,
      sources,
      sandbox: admitSandbox(settings.sandbox, policy),
    });
    return {
      run({ key, input: { input, snapshots } }, context) {
        for (const [side, shipment] of snapshots) shipped.add(input.case[side], shipment);
        return runner.run({ key, input }, context);
      },
      close: runner.close,
    };
  },
};

/** Labels that come from the diff need both trees. */
function sidesOf({ case: item, phase }: LocateInput, { labels }: Settings): Side[] {
  if (phase === 'b') return ['fixed'];
  return item.files === undefined || labels !== undefined ? ['vulnerable', 'fixed'] : ['vulnerable'];
}

function nameOf(source: Source): Source {
  return source.type === 'git' ? { ...source, repo: withoutCredentials(source.repo) } : source;
}
