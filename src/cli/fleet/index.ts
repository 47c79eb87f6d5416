export { couriers } from './couriers.js';
export type { WorkerPolicy } from './worker-policy.js';
