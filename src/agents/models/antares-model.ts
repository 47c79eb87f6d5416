import { z } from 'zod';
import { readAsset } from '../../host/index.js';
import type { ModelSpec } from '../agent-spec.js';
import { type ModelSettings, samplingFields } from '../model-settings.js';
import { ANTARES_STOP, parseAntaresReply, renderAntaresPrompt } from './antares-format.js';
import type { Endpoint } from './endpoint.js';
import { mergeFields } from './merge-fields.js';
import type { Generate, Generation } from './model.js';
import { createStreamingPost } from './post-streaming.js';

const choiceSchema = z.object({ text: z.string(), finish_reason: z.string().nullish() });
const completionSchema = z.object({
  choices: z.tuple([choiceSchema], choiceSchema),
  usage: z
    .object({
      prompt_tokens: z.number().nullish(),
      completion_tokens: z.number().nullish(),
      prompt_tokens_details: z.object({ cached_tokens: z.number().nullish() }).nullish(),
    })
    .nullish(),
});

/** The SDK's completion model puts its own role labels around a prompt, so this one posts by itself. */
export function openAntaresModel(spec: ModelSpec, endpoint: Endpoint, settings: ModelSettings): Generate {
  const toolsTemplate = readAsset('agents/antares-tools.txt');
  const post = createStreamingPost(endpoint, settings.providerOptions);
  const fields = mergeFields({ model: spec.model, stop: ANTARES_STOP }, samplingFields(settings));
  const unsupported = [
    settings.reasoningEffort && 'reasoningEffort',
    settings.toolChoice === 'required' && 'toolChoice',
  ];
  const warnings = unsupported.flatMap((feature) =>
    feature ? { type: 'unsupported' as const, feature } : [],
  );

  return async (request, signal) => {
    const prompt = renderAntaresPrompt(request, toolsTemplate);
    // Without max_tokens this endpoint stops after 16 tokens; null lifts the limit.
    const body = { max_tokens: null, ...fields, prompt };
    const responseBody = await post({ url: `${endpoint.address}/completions`, signal }, body);
    try {
      const reply: unknown = JSON.parse(responseBody);
      return { ...toGeneration(completionSchema.parse(reply)), warnings, response: { body: reply } };
    } catch {
      throw Object.assign(new Error('not a completion'), { responseBody });
    }
  };
}

function toGeneration({ choices, usage }: z.infer<typeof completionSchema>): Omit<Generation, 'warnings'> {
  const [choice] = choices;
  const { reasoning, text, call } = parseAntaresReply(choice.text);
  const content: Generation['content'] = [
    { type: 'reasoning', text: reasoning },
    { type: 'text', text },
  ];
  if (call) content.push({ type: 'tool-call', toolCallId: '', toolName: call.name, input: call.arguments });
  const raw = choice.finish_reason ?? undefined;
  return {
    content,
    finishReason: { unified: raw === 'length' ? 'length' : 'stop', raw },
    usage: {
      inputTokens: {
        total: usage?.prompt_tokens ?? undefined,
        cacheRead: usage?.prompt_tokens_details?.cached_tokens ?? undefined,
        noCache: undefined,
        cacheWrite: undefined,
      },
      outputTokens: { total: usage?.completion_tokens ?? undefined, text: undefined, reasoning: undefined },
    },
  };
}
