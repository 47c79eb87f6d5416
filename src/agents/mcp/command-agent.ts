import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../errors/index.js';
import { packagePath, removeTree } from '../../host/index.js';
import type { CommandSpec } from '../agent-spec.js';
import { readEnvironment } from '../environment.js';
import type { Episode, EpisodeContext, EpisodeResult, ToolAgent } from '../episode.js';
import { DEFAULT_LIMITS, type ModelSettings } from '../model-settings.js';
import { createRedactor } from '../redact.js';
import { secretVariables } from '../secret-variables.js';
import { timerMs } from '../timer-ms.js';
import { NO_USAGE } from '../trace.js';
import { type AgentProcessOptions, startAgentProcess } from './agent-process.js';
import { createEpisodeService } from './episode-service.js';
import { listenOnSocket } from './socket-server.js';

/** After its last call an agent may still write its closing words and logs. */
const GRACE_MS = 2000;
const SHELL_NOT_FOUND = 127;

export async function createCommandAgent(spec: CommandSpec, settings: ModelSettings): Promise<ToolAgent> {
  const ownSecrets = secretVariables().map(([, value]) => value);
  const redact = createRedactor([...(await readEnvironment()).keys, ...ownSecrets]);
  const seconds = settings.agentTimeoutSeconds ?? DEFAULT_LIMITS.agentTimeoutSeconds;

  async function runCommand(dir: string, episode: Episode, context: EpisodeContext): Promise<EpisodeResult> {
    context.record({ type: 'system', text: episode.system });
    context.record({ type: 'user', text: episode.user });
    const service = createEpisodeService(episode, context, redact);
    const socket = join(dir, 'mcp.sock');
    const options = await prepareFolder(dir, socket, service.instructions ?? '');
    const server = await listenOnSocket(socket, service);

    const started = performance.now();
    const agent = startAgentProcess(spec.command, options);
    const timers = new AbortController();
    const signal = AbortSignal.any([timers.signal, context.signal]);
    const wait = (ms: number): Promise<undefined> => sleep(ms, undefined, { signal }).catch(() => undefined);
    const first = await Promise.race([agent.exited, service.ended, wait(timerMs(seconds))]);
    const agentMs = Math.round(performance.now() - started);
    if (typeof first === 'object') await Promise.race([agent.exited, wait(GRACE_MS)]);
    timers.abort();

    const closing = service.close();
    const { stdout, stderr } = await agent.stop();
    server.close();
    const ending = await closing;
    // The command pays for its own model, so its cost is unknown rather than zero.
    const usage = { ...NO_USAGE, cost_usd: null };
    context.record({ type: 'assistant', text: redact.content(stdout.trim()), calls: [], usage });
    if (stderr.trim()) context.record({ type: 'note', text: `stderr: ${redact.error(stderr.trim())}` });

    context.signal.throwIfAborted();
    if (ending && 'failure' in ending) throw ending.failure;
    if (ending) return { stop: ending.stop, turns: service.turns(), agentMs };
    if (first === 0 && service.turns() > 0) return { stop: 'silent', turns: service.turns(), agentMs };

    const lastWords = redact.error(stderr.trim() || stdout.trim()).slice(-600);
    const message = `${spec.text} ${whatWentWrong(first, seconds, server.wasReached())}${lastWords && `. It said: ${lastWords}`}`;
    throw first === SHELL_NOT_FOUND && !server.wasReached() ? new SetupError(message) : new Error(message);
  }

  return {
    confined: false,
    async run(episode, context) {
      context.signal.throwIfAborted();
      // Not in the cache, where the answers are, and whose path may be too long for a socket.
      const dir = await mkdtemp(join(tmpdir(), 'vulntrial-'));
      try {
        return await runCommand(dir, episode, context);
      } finally {
        await removeTree(dir);
      }
    },
  };
}

function whatWentWrong(exit: unknown, seconds: number, connected: boolean): string {
  if (exit === undefined) return `did not finish within ${seconds} s; --agent-timeout raises the limit`;
  if (exit === 0 && connected)
    return 'exited without calling a tool; check that it may call MCP tools without asking, and that its model answers';
  if (exit === 0) return 'exited without connecting to its tools; give it $VULNTRIAL_MCP_CONFIG';
  return `exited with ${exit} before it finished (it starts in an empty folder, so paths must be absolute)`;
}

async function prepareFolder(dir: string, socket: string, prompt: string): Promise<AgentProcessOptions> {
  const cwd = join(dir, 'work');
  const env = {
    VULNTRIAL_MCP_SOCKET: socket,
    VULNTRIAL_MCP_CONFIG: join(dir, 'mcp.json'),
    VULNTRIAL_PROMPT_FILE: join(dir, 'prompt.txt'),
    VULNTRIAL_START_DIR: process.cwd(),
  };
  // MCP clients give their servers few of their own variables, so the socket is an argument.
  const relay = { command: process.execPath, args: [packagePath('dist/agents/mcp/relay-main.js'), socket] };
  await mkdir(cwd);
  await writeFile(env.VULNTRIAL_MCP_CONFIG, JSON.stringify({ mcpServers: { vulntrial: relay } }, null, 2));
  await writeFile(env.VULNTRIAL_PROMPT_FILE, prompt);
  return { cwd, env, input: prompt, mark: `VULNTRIAL_MCP_SOCKET=${socket}` };
}
