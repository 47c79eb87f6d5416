import { readAsset } from '../../host/index.js';
import type { LinearModel } from './linear.js';
import type { FixWidths } from './submission.js';

/** What training/train.mjs writes. */
export interface Weights {
  format: 1;
  /** Orders the shortlist. */
  rank: LinearModel;
  widths: FixWidths;
  /** The odds that the code is not yet patched. */
  state: LinearModel;
}

export const WEIGHTS_ASSET = 'ranker/weights.json';

let loaded: Weights | undefined;

export function weights(): Weights {
  loaded ??= JSON.parse(readAsset(WEIGHTS_ASSET)) as Weights;
  return loaded;
}
