import { auditCourier } from '../../audit/shipping.js';
import type { AnyCourier } from '../../fleet/index.js';
import type { WorkerPolicy } from '../../fleet/worker-policy.js';
import { locateCourier } from '../../locate/shipping.js';
import { repairCourier } from '../../repair/shipping/shipping.js';

const NOTHING_ALLOWED: WorkerPolicy = { apiBases: [], agents: [], setup: false, sandbox: {}, sources: {} };

/** One for each track. A coordinator needs no policy. */
export function couriers(policy: WorkerPolicy = NOTHING_ALLOWED): AnyCourier[] {
  return [locateCourier(policy), repairCourier(policy), auditCourier(policy)];
}
