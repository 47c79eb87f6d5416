import { answerCall } from '../answer-call.js';
import type { Episode, EpisodeContext, EpisodeResult } from '../episode.js';
import type { Redactor } from '../redact.js';
import { declareTool } from '../toolbox.js';
import type { Ask } from './ask.js';
import { watchForCutPrompt } from './cut-prompt.js';
import { readTurn, replyEvent, replyMessage, userMessage } from './history.js';
import type { Message } from './model.js';
import { type IdleTurn, whyNeverActed } from './never-acted.js';

/** The one loop of every track: ask the model, run its calls in order, and go on until something ends it. */
export async function runToolLoop(
  model: { ask: Ask; redact: Redactor },
  episode: Episode,
  context: EpisodeContext,
): Promise<EpisodeResult> {
  const tools = episode.tools.map((tool) => ({ type: 'function' as const, ...declareTool(tool) }));
  const prompt: Message[] = [{ role: 'system', content: episode.system }, userMessage(episode.user)];
  context.record({ type: 'system', text: episode.system });
  context.record({ type: 'user', text: episode.user });

  const usedIds = new Set<string>();
  let turns = 0;
  let silentTurns = 0;
  let agentMs = 0;
  const idleTurns: IdleTurn[] = [];
  const checkPromptIsWhole = watchForCutPrompt();

  function ended(stop: EpisodeResult['stop'], cause = 'the reply broke off'): EpisodeResult {
    if (idleTurns.length === turns && stop !== 'refused') {
      const obstacle =
        stop === 'context-exceeded'
          ? `its context was full before any tool call (${cause}). Lower --max-tokens, or give the server a longer context`
          : whyNeverActed(idleTurns, episode.tools);
      if (obstacle) throw new Error(`the model never got to act: ${obstacle}.`);
    }
    return { stop, turns, agentMs: Math.round(agentMs) };
  }

  while (turns < episode.maxTurns) {
    const answer = await model.ask({ prompt, tools }, context);
    if ('stop' in answer) return ended(answer.stop, answer.cause);
    turns += 1;
    agentMs += answer.ms;

    const { text, reasoning, calls, message } = readTurn(answer, usedIds);
    prompt.push(message);
    context.record(replyEvent({ text, reasoning, calls }, answer.usage));

    if (answer.refused) return ended('refused');
    checkPromptIsWhole(answer, calls.length > 0);

    if (calls.length === 0) {
      idleTurns.push({ text, reasoning, cutOff: answer.cutOff });
      if (answer.filledContext) return ended('context-exceeded');
      silentTurns += 1;
      if (!episode.reminder || silentTurns >= episode.reminder.limit) return ended('silent');
      prompt.push(userMessage(episode.reminder.text));
      context.record({ type: 'user', text: episode.reminder.text });
      continue;
    }

    silentTurns = 0;
    for (const call of calls) {
      const reply = await answerCall(episode.tools, call, context, model.redact);
      agentMs += reply.ms;
      if (reply.ends) return ended('finished');
      prompt.push(replyMessage(call, reply));
    }
  }
  return ended('out-of-turns');
}
