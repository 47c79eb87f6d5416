export { type Sandbox, type SandboxBackend, selectBackend } from '../sandbox/index.js';
