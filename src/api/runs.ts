export {
  executeRun,
  type RunControls,
  type RunOutcome,
  type RunPlan,
  readRun,
  readTrace,
} from '../runs/index.js';
