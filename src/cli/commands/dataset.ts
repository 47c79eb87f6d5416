import type { Command } from 'commander';
import { registerAgree } from '../dataset/agree.js';
import { registerConflicts } from '../dataset/conflicts.js';
import { registerCorrect } from '../dataset/correct.js';
import { registerEvaluate } from '../dataset/evaluate.js';
import { registerInstances } from '../dataset/instances.js';
import { registerReview } from '../dataset/review.js';
import { registerStats } from '../dataset/stats.js';

export function register(program: Command): void {
  const dataset = program
    .command('dataset')
    .description('describe, review and correct function-level datasets, and evaluate detectors on them');
  registerStats(dataset);
  registerConflicts(dataset);
  registerInstances(dataset);
  registerReview(dataset);
  registerAgree(dataset);
  registerCorrect(dataset);
  registerEvaluate(dataset);
}
