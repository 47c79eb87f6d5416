export { missingNames, unmetImports } from './missing-names.js';
export type { ProjectSetup } from './project-setup.js';
export { parseTestReport } from './reports/parse-report.js';
export * from './reports/test-id.js';
export * from './reports/test-result.js';
export * from './runners.js';
export { programsNamedIn, toolchainsFor, toolchainsForTests } from './toolchains.js';
