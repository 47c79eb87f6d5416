import { z } from 'zod';
import { fixDateOf, openSnapshots } from '../cases/index.js';
import { errorMessage, SetupError } from '../errors/index.js';
import {
  admitSandbox,
  caseShipmentSchema,
  ShippedSnapshots,
  type Shipping,
  type Side,
  shipCase,
  snapshotShipper,
} from '../fleet/index.js';
import { CLOSED_BOOK } from '../memory/index.js';
import {
  type LocateInput,
  type LocateResult,
  type LocateSettings,
  locateTrack,
  requireScorable,
} from './index.js';

type Settings = LocateSettings & { agents: string[] };

const payloadSchema = z.object({ input: z.custom<LocateInput>(), snapshots: caseShipmentSchema });
type Payload = z.infer<typeof payloadSchema>;

export const locateShipping: Shipping<Settings, LocateInput, LocateResult, Payload> = {
  track: locateTrack,
  payloadSchema,
  settingsToSend: (settings) => ({ ...settings, sources: {} }),
  packer(settings, blobs) {
    const ship = snapshotShipper(settings.sources, blobs);
    const store = openSnapshots(settings.sources);
    return async ({ input }) => {
      try {
        const { case: item, snapshots } = await shipCase(input.case, sidesOf(input, settings), ship);
        await requireScorable(input.case, store, settings);
        // A worker has no clone to ask for the date.
        const fixDate =
          input.phase === CLOSED_BOOK ? await fixDateOf(input.case, settings.sources) : undefined;
        return { input: { phase: input.phase, case: { ...item, fixDate } }, snapshots };
      } catch (error) {
        if (error instanceof SetupError) throw error;
        throw new Error(`${input.case.origin}: ${errorMessage(error)}`, { cause: error });
      }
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
        shipped.addCase(input.case, snapshots);
        return runner.run({ key, input }, context);
      },
      close: runner.close,
    };
  },
};

/** Labels that come from the diff need both trees. */
function sidesOf({ case: item, phase }: LocateInput, { labels, granularity }: Settings): Side[] {
  if (phase === 'b') return ['fixed'];
  const fromDiff = item.files === undefined || labels !== undefined || granularity === 'function';
  return fromDiff ? ['vulnerable', 'fixed'] : ['vulnerable'];
}
