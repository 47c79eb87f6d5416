const MEMORY = 5;

function dot(a, b) {
  let total = 0;
  for (let at = 0; at < a.length; at++) total += a[at] * b[at];
  return total;
}

/** A new vector: `a + factor × b`. */
function plus(a, factor, b) {
  const sum = new Float64Array(a.length);
  for (let at = 0; at < a.length; at++) sum[at] = a[at] + factor * b[at];
  return sum;
}

/** L-BFGS from zero on `loss(weights, gradient)`, which adds to `gradient`, with a ridge `penalty`. */
export function minimize(loss, { size, penalty, steps }) {
  const zero = new Float64Array(size);
  const evaluate = (weights) => {
    const gradient = plus(zero, penalty, weights);
    return { weights, gradient, value: loss(weights, gradient) + (penalty * dot(weights, weights)) / 2 };
  };
  let here = evaluate(zero);
  const history = [];
  for (let step = 0; step < steps && dot(here.gradient, here.gradient) > 1e-8; step++) {
    let direction = here.gradient;
    const alphas = history.map(({ move, change, curvature }) => {
      const alpha = dot(move, direction) / curvature;
      direction = plus(direction, -alpha, change);
      return alpha;
    });
    const [last] = history;
    direction = plus(
      zero,
      last ? last.curvature / dot(last.change, last.change) : 1 / Math.sqrt(dot(direction, direction)),
      direction,
    );
    for (const [at, { move, change, curvature }] of [...history.entries()].reverse()) {
      direction = plus(direction, alphas[at] - dot(change, direction) / curvature, move);
    }
    let next = evaluate(plus(here.weights, -1, direction));
    for (let length = 0.3; !(next.value < here.value); length *= 0.3) {
      if (length < 1e-4) return here.weights;
      next = evaluate(plus(here.weights, -length, direction));
    }
    const [move, change] = [plus(next.weights, -1, here.weights), plus(next.gradient, -1, here.gradient)];
    history.unshift({ move, change, curvature: dot(move, change) });
    history.length = Math.min(history.length, MEMORY);
    here = next;
  }
  return here.weights;
}
