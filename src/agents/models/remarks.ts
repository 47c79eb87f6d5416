import type { ModelSpec } from '../agent-spec.js';
import type { EpisodeContext } from '../episode.js';
import type { Price } from '../prices.js';
import type { Generation } from './model.js';

/** What the user should know of a request that succeeded, such as a setting that was not applied. */
export function remarksOn({ warnings, finishReason, usage }: Generation, price: Price | undefined): string[] {
  const remarks = warnings.map((warning) =>
    warning.type === 'other'
      ? warning.message
      : (warning.details ?? `${warning.feature} is not supported, and was left out`),
  );
  if (finishReason.unified === 'length') remarks.push('a reply was cut off at its token limit');
  if (price && usage.inputTokens.total === undefined) {
    remarks.push(
      'the server counts no tokens, so the cost is unknown and --max-cost goes by the length of the text',
    );
  }
  return remarks;
}

/** Puts each remark once into each trace, and tells the user once in the run. */
export function createRemarker(spec: ModelSpec): (context: EpisodeContext, text: string) => void {
  const traced = new WeakMap<EpisodeContext, Set<string>>();
  const told = new Set<string>();
  return (context, text) => {
    const inTrace = traced.get(context) ?? new Set();
    if (!inTrace.has(text)) context.record({ type: 'note', text });
    if (!told.has(text)) context.notify(`${spec.text}: ${text}`);
    traced.set(context, inTrace.add(text));
    told.add(text);
  };
}
