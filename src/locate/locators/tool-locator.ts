import pLimit from 'p-limit';
import type { Episode, EpisodeContext, EpisodeResult, ToolAgent } from '../../agents/index.js';
import type { SandboxBackend, SandboxSpec } from '../../sandbox/index.js';
import type { Effort } from '../result.js';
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
  const sandboxed = agent.sandboxed !== undefined;
  const prompts = promptsFor(settings, { sandboxed });
  const closing = new Set<Promise<void>>();

  async function ask(
    tree: Tree,
    question: Question,
    shortlist: LocatedFile[],
    context: EpisodeContext,
  ): Promise<Answer> {
    const spec = {
      mounts: [{ source: await tree.shownDir(), target: REPO_ROOT, mode: 'read-only' as const }],
      workdir: REPO_ROOT,
      toolchains: ['rg'],
      hidePackages: { buildSources: true },
      limits: settings.limits,
    };
    let answer: Answer = { type: 'silent', files: [] };
    const episode: Episode = {
      system: prompts.system,
      user: prompts.user(question, shortlist),
      tools: submitTools(settings.protocol, prompts.tools, (submitted) => {
        answer = submitted;
      }),
      maxTurns: settings.maxTurns,
      reminder: { text: prompts.tools.reminder, limit: SILENT_TURNS },
    };
    const { calls, counting } = countCalls(context);
    const { stop, turns, agentMs, commands } = sandboxed
      ? { ...(await agent.run({ ...episode, workplace: { backend, spec } }, counting)), commands: undefined }
      : await withTerminal(spec, episode, counting);
    const used = commands
      ? { commands: commands.length, command_budget: settings.maxCommands, command_mix: commandMix(commands) }
      : ownCommands(calls.tool_calls, stop);
    return { ...answer, effort: { stop, turns, ...calls, ...used, agent_ms: Math.round(agentMs) } };
  }

  async function withTerminal(
    spec: SandboxSpec,
    episode: Episode,
    context: EpisodeContext,
  ): Promise<EpisodeResult & { commands: string[] }> {
    // The sandbox starts while the agent thinks of its first command. A failure is thrown below.
    const opening = backend.open(spec);
    opening.catch(() => {});
    try {
      const commands: string[] = [];
      const terminal = terminalTool({ exec: async (request) => (await opening).exec(request) }, settings, {
        commands,
        signal: context.signal,
        texts: prompts.tools,
      });
      return { ...(await agent.run({ ...episode, tools: [terminal, ...episode.tools] }, context)), commands };
    } finally {
      // The answer does not wait for the sandbox's removal. `close` does, and hears of a failure.
      const closed = (await opening).close();
      closing.add(closed);
      closed.then(
        () => closing.delete(closed),
        () => {},
      );
    }
  }

  return {
    confined: agent.confined,
    version: agent.sandboxed?.agent_version,
    recall: fromMemory(agent, settings),
    close: async () => void (await Promise.all(closing)),
    async answer(tree, questions, context) {
      const hints = await assistant?.answer(tree, questions, context);
      return pLimit(1).map(questions, (question, index) => {
        const { files = [], others = [] } = hints?.[index] ?? {};
        return ask(tree, question, [...files, ...others].slice(0, SHORTLIST), context);
      });
    },
  };
}

/** An agent with a shell has no budget of commands, and each call but its submission counts as one. */
function ownCommands(
  toolCalls: number,
  stop: EpisodeResult['stop'],
): Pick<Effort, 'commands' | 'command_budget' | 'command_mix'> {
  return { commands: stop === 'finished' ? toolCalls - 1 : toolCalls, command_budget: 0, command_mix: {} };
}
