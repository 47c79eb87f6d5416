export { BACKENDS, runsImages } from './backends.js';
export type { BackendDiagnosis } from './diagnosis.js';
export { clientTokens } from './host-access/client-settings.js';
export { hasKvm } from './host-access/kvm.js';
export { iniWithoutTokens } from './host-access/tokens.js';
export { buildWriteBytes } from './limits/limits.js';
export type * from './sandbox.js';
export { sandboxDiagnostics, selectBackend } from './select-backend.js';
