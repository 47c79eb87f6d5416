import type { EpisodeContext } from '../../agents/index.js';
import type { Effort } from '../result.js';

/** `calls` grows with each tool call that `counting` records. */
export function countCalls(context: EpisodeContext): {
  calls: Pick<Effort, 'tool_calls' | 'tool_errors'>;
  counting: EpisodeContext;
} {
  const calls = { tool_calls: 0, tool_errors: 0 };
  const record: EpisodeContext['record'] = (event) => {
    if (event.type === 'tool') calls.tool_calls += 1;
    if (event.type === 'tool' && event.error) calls.tool_errors += 1;
    context.record(event);
  };
  return { calls, counting: { ...context, record } };
}
