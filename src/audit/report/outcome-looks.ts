import { COLORS } from '../../document/index.js';
import type { Tone } from '../../tables/index.js';
import type { Outcome } from '../index.js';

export const OUTCOME_LOOKS: Record<Outcome, { text: string; tone: Tone; color: string }> = {
  confirmed: { text: 'confirmed', tone: 'good', color: COLORS.green },
  label_correction: { text: 'label correction', tone: 'bad', color: COLORS.red },
  undecided: { text: 'undecided', tone: 'warn', color: COLORS.yellow },
  not_measured: { text: 'not measured', tone: 'muted', color: COLORS.grey },
};
