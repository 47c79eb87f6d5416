import type { Answer } from './ask.js';
import { objectsIn } from './wire-body.js';

const OLLAMA = 'fp_ollama';

/**
 * Ollama drops the oldest messages of a prompt that outgrows its context, the task first, and reports
 * no error. The function takes an episode's replies in turn, and throws once a longer history was
 * counted as no more tokens. Only a turn with calls is compared with the next, because chat templates
 * drop earlier reasoning at a new message of the user.
 */
export function watchForCutPrompt(): (answer: Answer, madeCalls: boolean) => void {
  let before: number | undefined;
  return ({ body, usage: { input_tokens: now } }, madeCalls) => {
    if (objectsIn(body)[0]?.system_fingerprint !== OLLAMA) return;
    if (before && now <= before) {
      throw new Error(
        `Ollama cut the prompt: a longer history counted ${now} tokens after ${before}. Start it with a larger OLLAMA_CONTEXT_LENGTH.`,
      );
    }
    before = madeCalls ? now : undefined;
  };
}
