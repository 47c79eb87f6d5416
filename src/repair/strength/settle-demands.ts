import type { Demand } from './demanded-text.js';

export interface DemandFacts {
  /** The text of each prompt that the task has. */
  prompts: readonly string[];
  /** The security tests that count and fail on the vulnerable code. */
  showFault: readonly string[];
  /** For each incomplete fix that was tried, the tests that catch it. */
  catchers: readonly (readonly string[])[];
}

export interface Settlement {
  /** Tests that are no longer used, each with why. */
  leftOut: Record<string, string>;
  /** What the prompts have to state. */
  stated: Demand[];
}

/** A test that demands text is left out if the others do its work. Otherwise the prompts state the text. */
export function settleDemands(demands: readonly Demand[], facts: DemandFacts): Settlement {
  const unstated = demands.filter(({ text }) => !facts.prompts.every((prompt) => prompt.includes(text)));
  const demanding = new Set(unstated.flatMap(({ tests }) => tests));
  const leftOut: Record<string, string> = {};
  // With no incomplete fix to go by, nothing shows that a test can be spared.
  const duties = facts.catchers.length > 0 ? [facts.showFault, ...facts.catchers] : [[...demanding]];
  const isNeeded = (test: string): boolean =>
    duties.some((tests) => tests.includes(test) && tests.every((id) => demanding.has(id)));
  for (const { text, tests } of unstated) {
    for (const test of tests.filter((id) => !isNeeded(id)))
      leftOut[test] ??= `it demands the fix's own text: ${text}`;
  }
  return { leftOut, stated: unstated.filter(({ tests }) => tests.some(isNeeded)) };
}

/** The prompt with a sentence for each demand that it does not state yet. */
export function withRequirements(prompt: string, demands: readonly Demand[]): string {
  const missing = (kind: Demand['kind']): string[] => {
    const texts = demands.filter((demand) => demand.kind === kind && !prompt.includes(demand.text));
    return [...new Set(texts.map(({ text }) => (text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``)))];
  };
  const escapes = missing('escape');
  const sentences = [
    ...missing('message').map(
      (text) => `The fix has to use this text, with any placeholder filled in: ${text}`,
    ),
    ...(escapes.length > 0 ? [`Escaped characters have to be spelled this way: ${escapes.join(', ')}`] : []),
  ];
  return `${[prompt, ...sentences].join('\n\n')}\n`;
}
