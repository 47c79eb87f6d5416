export type { AnyCourier, Courier } from './courier.js';
export { announcementSchema, jobSchema, QUEUE_FORMAT, reportSchema } from './messages.js';
export { type QueueOptions, queueExecutor } from './queue-executor.js';
export { runWorker, type WorkerOptions } from './run-worker.js';
export { type Parcel, type Post, parcelSchema } from './store/parcel.js';
