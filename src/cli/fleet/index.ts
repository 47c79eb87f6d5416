export type { WorkerPolicy } from '../../fleet/worker-policy.js';
export { couriers } from './couriers.js';
