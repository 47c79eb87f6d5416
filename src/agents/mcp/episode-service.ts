import pLimit from 'p-limit';
import { answerCall } from '../answer-call.js';
import type { Episode, EpisodeContext, ToolReply } from '../episode.js';
import type { Redactor } from '../redact.js';
import type { JsonObject } from '../toolbox.js';
import type { ToolService } from './tool-server.js';

const OVER: ToolReply = { error: 'budget', text: 'The trial is over. Make no more calls.' };

export type Ending = { stop: 'finished' | 'out-of-turns' } | { failure: unknown };

export interface EpisodeService extends ToolService {
  turns(): number;
  /** Resolves when a tool ends the episode or throws, or when the turns are spent. */
  ended: Promise<Ending>;
  /** Resolves when the calls made so far are answered. */
  idle(): Promise<void>;
  /** Refuses further calls, and waits for the one under way. */
  close(): Promise<Ending | undefined>;
}

/** An episode's tools under its budget, shared by all of an agent's connections. A call counts as a turn. */
export function createEpisodeService(
  episode: Episode,
  context: EpisodeContext,
  redact: Redactor,
): EpisodeService {
  const inTurn = pLimit(1);
  let turns = 0;
  let closed = false;
  let ending: Ending | undefined;
  let announce: (ending: Ending) => void;
  const ended = new Promise<Ending>((resolve) => {
    announce = resolve;
  });

  async function take(name: string, input: JsonObject): Promise<ToolReply> {
    if (closed || ending) return OVER;
    turns += 1;
    const id = `call${turns}`;
    context.record({ type: 'assistant', text: '', calls: [{ id, name, arguments: input }] });
    try {
      const reply = await answerCall(episode.tools, { id, name, input }, context, redact);
      if (reply.ends) ending = { stop: 'finished' };
      else if (turns >= episode.maxTurns) ending = { stop: 'out-of-turns' };
      return reply;
    } catch (failure) {
      ending = { failure };
      return OVER;
    } finally {
      if (ending) announce(ending);
    }
  }

  const idle = (): Promise<void> => inTurn(() => {});
  return {
    tools: episode.tools,
    instructions: `${episode.system}\n\n${episode.user}`,
    answer: (name, input) => inTurn(take, name, input),
    turns: () => turns,
    ended,
    idle,
    async close() {
      closed = true;
      await idle();
      return ending;
    },
  };
}
