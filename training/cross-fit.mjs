import { sha256 } from '../dist/host/index.js';
import { familiesOf } from '../dist/ranker/knowledge/families-of.js';
import { decide, finalistsOf, stateSignals } from '../dist/ranker/model/decide.js';
import { bestCount } from '../dist/ranker/model/submission.js';
import { pickRows } from '../dist/ranker/signals/columns.js';
import { linearFitter } from './fit-linear.mjs';
import { fitWidths } from './fit-widths.mjs';
import { listLoss, rowLoss } from './losses.mjs';
import { shiftWeights } from './shift.mjs';

export const FOLDS = 5;
const HELD_OUT = FOLDS;
const RANKING = { loss: listLoss, penalty: 50, steps: 25 };
const HEAD = 30;
const SAMPLE = 5;
const ROUGH = 'blend.rough';
/** The groups of signals, in the order in which the report adds them. */
const GROUPS = ['size', 'role', 'graph', 'retrieval', 'sinks', 'guards'];

/** By the repository's name without its owner, so that a fork falls in the same fold. */
const foldOf = ({ project, set }) =>
  set === 'held-out' ? HELD_OUT : Number.parseInt(sha256(project.split('/').at(-1)).slice(0, 8), 16) % FOLDS;

/** All the labels and the head of a shortlist, and of the rest a sample that stands for the others. */
function sampledShortlist({ vulnerable: { files, columns }, labels }) {
  const isLabel = (place) => labels.includes(files[place].path);
  const isSampled = (place) => place >= HEAD && !isLabel(place);
  const places = [...files.keys()].filter((place) => !isSampled(place) || place % SAMPLE === 0);
  return {
    columns: pickRows(columns, places),
    labels: places.map((place) => Number(isLabel(place))),
    offsets: Float32Array.from(places, (place) => (isSampled(place) ? Math.log(SAMPLE) : 0)),
  };
}

/**
 * Fits each stage once without each fold, and once on everything for the shipped weights. Every example is
 * answered by models that were fitted without its repository. Held-out examples train only the shipped ones.
 */
export function crossFit(examples, { ablate, log }) {
  const folds = examples.map(foldOf);
  const families = examples.map(({ cwe }) => familiesOf(cwe));
  // Halfway to VLoc Bench's mix: the full shift would rest on a few wide fixes.
  const shift = shiftWeights(examples).map(Math.sqrt);
  /** The model for each example, and the shipped one. */
  const stage = (name, weights, train, shipped = true) => {
    log(`fitting ${name}`);
    const without = (fold) =>
      train(weights.map((weight, at) => (folds[at] === fold || folds[at] === HELD_OUT ? 0 : weight)));
    const models = new Map([...new Set(folds)].map((fold) => [fold, without(fold)]));
    return { of: (at) => models.get(folds[at]), shipped: shipped && train(weights) };
  };
  const onBothSides = (step) =>
    ['vulnerable', 'patched'].map((side) => examples.map((example, at) => step(example[side], at)));

  const widths = stage('the widths of fixes', shift, (weights) => fitWidths(examples, weights));
  const answersOf = (models) =>
    examples.map(({ vulnerable }, at) => {
      const { places, shares } = finalistsOf(vulnerable, models.of(at));
      return places.slice(0, bestCount(shares, widths.of(at))).map((place) => vulnerable.files[place].path);
    });

  const shortlists = examples.map(sampledShortlist);
  const listWeights = shortlists.map(({ labels }, at) => (labels.includes(1) ? shift[at] : 0));
  const fitRank = linearFitter(shortlists, { raw: (name) => name === ROUGH, centred: true });
  const signals = Object.keys(shortlists[0].columns);
  const steps = (ablate ? GROUPS : []).map((group, at) => {
    const names = signals.filter((name) => GROUPS.slice(0, at + 1).includes(name.split('.')[0]));
    const train = (caseWeights) => fitRank({ ...RANKING, caseWeights, names });
    return [group, answersOf(stage(group, listWeights, train, false))];
  });
  const rank = stage('the ranking', listWeights, (caseWeights) =>
    fitRank({ ...RANKING, caseWeights, prior: { [ROUGH]: 1 } }),
  );
  const answers = answersOf(rank);
  steps.push(['blend', answers]);

  const [vulnerableRows, patchedRows] = onBothSides((shortlist, at) =>
    stateSignals(shortlist, finalistsOf(shortlist, rank.of(at)), families[at]),
  );
  const pairs = vulnerableRows.map((row, at) => ({
    columns: Object.fromEntries(
      Object.entries(row).map(([name, [value]]) => [name, [value, patchedRows[at][name][0]]]),
    ),
    labels: [1, 0],
  }));
  const fitState = linearFitter(pairs, { raw: () => true });
  const state = stage('patched or not', shift, (caseWeights) =>
    fitState({ caseWeights, loss: rowLoss, penalty: 5, steps: 40 }),
  );
  const [before, after] = onBothSides((shortlist, at) =>
    decide(shortlist, families[at], { rank: rank.of(at), widths: widths.of(at), state: state.of(at) }),
  );

  return {
    weights: { format: 1, rank: rank.shipped, widths: widths.shipped, state: state.shipped },
    results: examples.map(({ vulnerable, patched, ...example }, at) => ({
      ...example,
      submitted: answers[at],
      ranked: before[at].places.map((place, row) => [vulnerable.files[place].path, before[at].scores[row]]),
      confidence: before[at].confidence,
      patchedConfidence: after[at].confidence,
      steps: Object.fromEntries(steps.map(([name, each]) => [name, each[at]])),
    })),
  };
}
