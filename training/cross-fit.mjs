import { sha256 } from '../dist/host/index.js';
import { familiesOf } from '../dist/locate/ranker/knowledge/families-of.js';
import { conclude, firstPass, secondPass, stateSignals } from '../dist/locate/ranker/model/decide.js';
import { bestCount } from '../dist/locate/ranker/model/submission.js';
import { pickRows, softmax } from '../dist/locate/ranker/signals/columns.js';
import { companySignals } from '../dist/locate/ranker/signals/company.js';
import { linearFitter } from './fit-linear.mjs';
import { listLoss, rowLoss } from './losses.mjs';
import { shiftWeights } from './shift.mjs';

export const FOLDS = 5;
const HELD_OUT = FOLDS;
const FIRST = { loss: listLoss, penalty: 100, steps: 14 };
const HEAD = 30;
const SAMPLE = 5;
const ROUGH = 'blend.rough';
/** The first pass's groups of signals, in the order in which the report adds them. */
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
  const shift = shiftWeights(examples);
  const labelsAt = ({ vulnerable, labels }, places) =>
    places.map((place) => Number(labels.includes(vulnerable.files[place].path)));
  const listWeights = (lists) =>
    lists.map(({ labels }, at) => (labels.includes(1) ? Math.sqrt(shift[at]) : 0));
  /** The model for each example, and the shipped one. */
  const stage = (name, weights, train, shipped = true) => {
    log(`fitting ${name}`);
    const without = (fold) =>
      train(weights.map((weight, at) => (folds[at] === fold || folds[at] === HELD_OUT ? 0 : weight)));
    const models = new Map([...new Set(folds)].map((fold) => [fold, without(fold)]));
    return { of: (at) => models.get(folds[at]), shipped: shipped && train(weights) };
  };
  const onBothSides = (step) =>
    ['vulnerable', 'patched'].map((side, which) =>
      examples.map((example, at) => step(example[side], at, which)),
    );
  const submitted = (shortlist, { places, count }) =>
    places.slice(0, count).map((place) => shortlist.files[place].path);
  const steps = [];
  // Before the second pass there are no probabilities, and twice a file's share stands in for one.
  const recordStep = (name, scored) => {
    const answers = scored.map(({ places, scores }, at) => {
      const order = [...softmax(scores).entries()].sort(([, a], [, b]) => b - a);
      const count = bestCount(order.map(([, share]) => Math.min(0.95, 2 * share)));
      return submitted(examples[at].vulnerable, { places: order.map(([row]) => places[row]), count });
    });
    steps.push({ name, answers });
  };

  const shortlists = examples.map(sampledShortlist);
  const fitFirst = linearFitter(shortlists, { raw: (name) => name === ROUGH, centred: true });
  // A signal of the question is the same for all of a case's files, so it cannot order them.
  const signals = Object.keys(shortlists[0].columns).filter((name) => !name.startsWith('question.'));
  for (const [at, group] of ablate ? GROUPS.entries() : []) {
    const names = signals.filter((name) => GROUPS.slice(0, at + 1).includes(name.split('.')[0]));
    const partial = stage(
      group,
      listWeights(shortlists),
      (caseWeights) => fitFirst({ ...FIRST, caseWeights, names }),
      false,
    );
    recordStep(
      group,
      examples.map(({ vulnerable }, index) => firstPass(vulnerable, partial.of(index))),
    );
  }
  const first = stage('the first pass', listWeights(shortlists), (caseWeights) =>
    fitFirst({ ...FIRST, caseWeights, names: signals, prior: { [ROUGH]: 1 } }),
  );
  const finalists = onBothSides((shortlist, at) => firstPass(shortlist, first.of(at)));
  recordStep('blend', finalists[0]);

  const fitSecond = linearFitter(
    finalists[0].map(({ places, scores }, at) => ({
      columns: companySignals(examples[at].vulnerable, places, scores),
      labels: labelsAt(examples[at], places),
    })),
    { raw: (name) => name === 'first.logShare' },
  );
  // A fix of many files must not outweigh the others: each of its labels is worth little to File F1.
  const secondWeights = examples.map(({ labels }, at) => (6 * shift[at]) / (3 + labels.length));
  const second = stage('the second pass', secondWeights, (caseWeights) =>
    fitSecond({ caseWeights, loss: rowLoss, penalty: 10, steps: 25 }),
  );
  const ranked = onBothSides((shortlist, at, side) =>
    secondPass(shortlist, finalists[side][at], second.of(at)),
  );

  const [vulnerableRows, patchedRows] = onBothSides((shortlist, at, side) =>
    stateSignals(shortlist, ranked[side][at], families[at]),
  );
  const pairs = vulnerableRows.map((row, at) => ({
    columns: Object.fromEntries(
      Object.entries(row).map(([name, [value]]) => [name, [value, patchedRows[at][name][0]]]),
    ),
    labels: [1, 0],
  }));
  const fitState = linearFitter(pairs, { raw: () => true });
  const state = stage('patched or not', shift.map(Math.sqrt), (caseWeights) =>
    fitState({ caseWeights, loss: rowLoss, penalty: 5, steps: 40 }),
  );
  const [before, after] = onBothSides((shortlist, at, side) =>
    conclude(shortlist, ranked[side][at], families[at], state.of(at)),
  );

  const answers = examples.map(({ vulnerable }, at) => submitted(vulnerable, before[at]));
  steps.push({ name: 'company', answers });
  return {
    weights: {
      format: 1,
      first: first.shipped,
      second: second.shipped,
      state: state.shipped,
    },
    results: examples.map(({ vulnerable, patched, ...example }, at) => ({
      ...example,
      submitted: answers[at],
      ranked: before[at].places.map((place, rank) => [vulnerable.files[place].path, before[at].scores[rank]]),
      confidence: before[at].confidence,
      patchedConfidence: after[at].confidence,
      steps: Object.fromEntries(steps.map(({ name, answers: each }) => [name, each[at]])),
    })),
  };
}
