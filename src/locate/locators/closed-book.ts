import type { Tool, ToolAgent } from '../../agents/index.js';
import { askClosedBook } from '../../memory/index.js';
import type { LocatorSettings } from '../settings.js';
import { trialTexts } from '../tool-texts.js';
import { countCalls } from './count-calls.js';
import type { Answer, Locator } from './locator.js';
import { submitTools } from './submit-tools.js';

/** The same agent with no terminal, and only the tool that submits files. */
export function fromMemory(
  agent: ToolAgent,
  { toolTexts, maxTurns, granularity }: LocatorSettings,
): Locator['recall'] {
  const texts = trialTexts(toolTexts, granularity);
  return async (question, context) => {
    let answer: Answer = { type: 'silent', files: [] };
    // Upstream's rule would take `./a.js` for a miss, and so a case that the model knows for an unseen one.
    const [submit] = submitTools('vulntrial', texts, (submitted) => {
      answer = submitted;
    }) as [Tool, Tool];
    const { calls, counting } = countCalls(context);
    const { stop, turns, agentMs } = await askClosedBook(
      agent,
      { question, submit, maxTurns, granularity },
      counting,
    );
    const noCommands = { commands: 0, command_budget: 0, command_mix: {} };
    return { ...answer, effort: { stop, turns, ...calls, ...noCommands, agent_ms: Math.round(agentMs) } };
  };
}
