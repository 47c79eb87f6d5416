import { z } from 'zod';

export const usageSchema = z.object({
  /** Cached tokens are counted here too. */
  input_tokens: z.number(),
  cached_input_tokens: z.number(),
  output_tokens: z.number(),
  /** Null for a model with no price. */
  cost_usd: z.number().nullable(),
});
export type Usage = z.infer<typeof usageSchema>;

export const NO_USAGE: Usage = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0, cost_usd: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input_tokens: a.input_tokens + b.input_tokens,
    cached_input_tokens: a.cached_input_tokens + b.cached_input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    cost_usd: a.cost_usd === null || b.cost_usd === null ? null : a.cost_usd + b.cost_usd,
  };
}

export const toolErrorSchema = z.enum([
  'unknown-tool',
  'bad-arguments',
  'refused',
  'budget',
  'timeout',
  'failed',
]);
export type ToolError = z.infer<typeof toolErrorSchema>;

export const traceEventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('system'), text: z.string() }),
  z.object({ type: z.literal('user'), text: z.string() }),
  z.object({
    type: z.literal('assistant'),
    text: z.string(),
    reasoning: z.string().optional(),
    calls: z.array(z.object({ id: z.string(), name: z.string(), arguments: z.unknown() })),
    usage: usageSchema.optional(),
  }),
  z.object({
    type: z.literal('tool'),
    call_id: z.string(),
    name: z.string(),
    text: z.string(),
    error: toolErrorSchema.optional(),
    ms: z.number(),
  }),
  /** The harness's own remark, such as a retry. The agent never sees it. */
  z.object({
    type: z.literal('note'),
    text: z.string(),
    /** What a reply that broke off has used, as far as that can be told. */
    usage: usageSchema.optional(),
  }),
]);
export type TraceEvent = z.infer<typeof traceEventSchema>;
