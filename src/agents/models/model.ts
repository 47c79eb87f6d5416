import type {
  LanguageModelV3FunctionTool,
  LanguageModelV3GenerateResult,
  LanguageModelV3Message,
} from '@ai-sdk/provider';

export type Message = LanguageModelV3Message;
export type Generation = Pick<
  LanguageModelV3GenerateResult,
  'content' | 'finishReason' | 'usage' | 'warnings' | 'response'
>;

export interface ModelRequest {
  prompt: Message[];
  tools: LanguageModelV3FunctionTool[];
}

/** One request to one model, with its settings applied, in the AI SDK's terms. */
export type Generate<Request = ModelRequest> = (request: Request, signal: AbortSignal) => Promise<Generation>;
