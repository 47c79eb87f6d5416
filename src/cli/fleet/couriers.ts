import type { AnyCourier } from '../../runs/queue/index.js';
import { auditCourier } from './audit-courier.js';
import { locateCourier } from './locate-courier.js';
import { repairCourier } from './repair-courier.js';
import type { WorkerPolicy } from './worker-policy.js';

const NOTHING_ALLOWED: WorkerPolicy = { apiBases: [], agents: [], setup: false, sandbox: {}, sources: {} };

/** One for each track. A coordinator needs no policy. */
export function couriers(policy: WorkerPolicy = NOTHING_ALLOWED): AnyCourier[] {
  return [locateCourier(policy), repairCourier(policy), auditCourier(policy)];
}
