// Each gives the loss of one case, and overwrites `scores` with its derivative by each score.

/** Cross-entropy between the labels and the softmax of the scores: only their order within a case counts. */
export function listLoss(scores, labels, weight) {
  let [most, labelled, total, loss] = [-Infinity, 0, 0, 0];
  for (let row = 0; row < labels.length; row++) {
    most = Math.max(most, scores[row]);
    labelled += labels[row];
  }
  for (let row = 0; row < labels.length; row++) {
    loss -= (labels[row] * (scores[row] - most)) / labelled;
    scores[row] = Math.exp(scores[row] - most);
    total += scores[row];
  }
  for (let row = 0; row < labels.length; row++)
    scores[row] = weight * (scores[row] / total - labels[row] / labelled);
  return weight * (loss + Math.log(total));
}

/** The logistic loss, under which scores become probabilities. */
export function rowLoss(scores, labels, weight) {
  let loss = 0;
  for (let row = 0; row < labels.length; row++) {
    const probability = 1 / (1 + Math.exp(-scores[row]));
    loss -= Math.log((labels[row] ? probability : 1 - probability) + 1e-12);
    scores[row] = weight * (probability - labels[row]);
  }
  return weight * loss;
}
