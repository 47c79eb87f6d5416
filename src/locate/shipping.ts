import { z } from 'zod';
import { openSnapshots, type Source } from '../cases/index.js';
import { errorMessage, SetupError } from '../errors/index.js';
import type { Courier } from '../fleet/index.js';
import { Deliveries, shipmentSchema, snapshotShipper } from '../fleet/shipped-snapshots.js';
import { admitAgents, admitSandbox, type WorkerPolicy, withoutSecrets } from '../fleet/worker-policy.js';
import { parseWith, withoutCredentials } from '../host/index.js';
import {
  type LocateInput,
  type LocateResult,
  type LocateSettings,
  locateTrack,
  requireScorable,
} from './index.js';

type Settings = LocateSettings & { agents: string[] };
type Side = 'vulnerable' | 'fixed';

const cargoSchema = z.object({
  input: z.custom<LocateInput>(),
  snapshots: z.array(z.tuple([z.enum(['vulnerable', 'fixed']), shipmentSchema])),
});

export function locateCourier(policy: WorkerPolicy): Courier<Settings, LocateInput, LocateResult> {
  return {
    track: locateTrack,
    dispatch(settings, post) {
      const ship = snapshotShipper(settings.sources, post);
      const store = openSnapshots(settings.sources);
      return {
        settings: { ...settings, sources: {}, model: withoutSecrets(settings.model) },
        async pack({ input }): Promise<z.infer<typeof cargoSchema>> {
          const { case: item, phase } = input;
          const snapshots: z.infer<typeof cargoSchema>['snapshots'] = [];
          try {
            for (const side of sidesOf(input, settings)) snapshots.push([side, await ship(item[side])]);
            await requireScorable(item, store, settings);
          } catch (error) {
            if (error instanceof SetupError) throw error;
            throw new Error(`${item.origin}: ${errorMessage(error)}`, { cause: error });
          }
          const sources = { vulnerable: nameOf(item.vulnerable), fixed: nameOf(item.fixed) };
          return { input: { phase, case: { ...item, ...sources } }, snapshots };
        },
      };
    },
    async receive({ settings: sent, agents }, post) {
      const settings = sent as Settings;
      const deliveries = new Deliveries(post);
      const sources = { offline: true, supplier: deliveries.supplier };
      const runner = await locateTrack.open({
        ...settings,
        agents,
        sources,
        model: await admitAgents(agents, settings.model, policy),
        sandbox: admitSandbox(settings.sandbox, policy),
      });
      return {
        run({ key, input: cargo }, context) {
          const { input, snapshots } = parseWith(cargoSchema, cargo, 'a locate job');
          for (const [side, shipment] of snapshots) deliveries.expect(input.case[side], shipment);
          return runner.run({ key, input }, context);
        },
        close: runner.close,
      };
    },
  };
}

/** Labels that come from the diff need both trees. */
function sidesOf({ case: item, phase }: LocateInput, { labels }: Settings): Side[] {
  if (phase === 'b') return ['fixed'];
  return item.files === undefined || labels !== undefined ? ['vulnerable', 'fixed'] : ['vulnerable'];
}

function nameOf(source: Source): Source {
  return source.type === 'git' ? { ...source, repo: withoutCredentials(source.repo) } : source;
}
