import pLimit from 'p-limit';
import type { EpisodeContext, ToolAgent } from '../../agents/index.js';
import type { SandboxBackend } from '../../sandbox/index.js';
import { type LocatorSettings, REPO_ROOT } from '../settings.js';
import { commandMix, terminalTool } from '../terminal/terminal-tool.js';
import { fromMemory } from './closed-book.js';
import { countCalls } from './count-calls.js';
import type { Answer, LocatedFile, Locator, Question, Tree } from './locator.js';
import { promptsFor } from './prompts.js';
import { submitTools } from './submit-tools.js';

const SILENT_TURNS = 3;
const SHORTLIST = 10;

export interface ToolLocatorParts {
  agent: ToolAgent;
  backend: SandboxBackend;
  settings: LocatorSettings;
  /** Whose shortlist the agent gets at the start. */
  assistant?: Locator;
}

/** VLoc Bench's protocol: a terminal on a read-only tree, and two ways to submit. */
export function toolLocator({ agent, backend, settings, assistant }: ToolLocatorParts): Locator {
  const prompts = promptsFor(settings);

  async function ask(
    tree: Tree,
    question: Question,
    shortlist: LocatedFile[],
    context: EpisodeContext,
  ): Promise<Answer> {
    const sandbox = await backend.open({
      mounts: [{ source: await tree.shownDir(), target: REPO_ROOT, mode: 'read-only' }],
      workdir: REPO_ROOT,
      toolchains: ['rg'],
      hidePackages: { buildSources: true },
      limits: settings.limits,
    });
    try {
      let answer: Answer = { type: 'silent', files: [] };
      const commands: string[] = [];
      const { calls, counting } = countCalls(context);
      const { stop, turns, agentMs } = await agent.run(
        {
          system: prompts.system,
          user: prompts.user(question, shortlist),
          tools: [
            terminalTool(sandbox, settings, { commands, signal: context.signal, texts: prompts.tools }),
            ...submitTools(settings.protocol, prompts.tools, (submitted) => {
              answer = submitted;
            }),
          ],
          maxTurns: settings.maxTurns,
          reminder: { text: prompts.tools.reminder, limit: SILENT_TURNS },
        },
        counting,
      );
      const used = {
        commands: commands.length,
        command_budget: settings.maxCommands,
        command_mix: commandMix(commands),
      };
      return { ...answer, effort: { stop, turns, ...calls, ...used, agent_ms: Math.round(agentMs) } };
    } finally {
      await sandbox.close();
    }
  }

  return {
    confined: agent.confined,
    recall: fromMemory(agent, settings),
    async answer(tree, questions, context) {
      const hints = await assistant?.answer(tree, questions, context);
      return pLimit(1).map(questions, (question, index) => {
        const { files = [], others = [] } = hints?.[index] ?? {};
        return ask(tree, question, [...files, ...others].slice(0, SHORTLIST), context);
      });
    },
  };
}
