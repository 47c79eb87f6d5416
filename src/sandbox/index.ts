export type { BackendDiagnosis } from './diagnosis.js';
export type * from './sandbox.js';
export { sandboxDiagnostics, selectBackend } from './select-backend.js';
