import { once } from 'node:events';
import { join } from 'node:path';
import { SetupError } from '../../errors/index.js';
import type { ExecResult, Sandbox } from '../../sandbox/index.js';
import type { SandboxedSpec } from '../agent-spec.js';
import type { Episode, EpisodeContext, EpisodeResult, Workplace } from '../episode.js';
import { openGateway } from '../gateway/open-gateway.js';
import { createEpisodeService } from '../mcp/episode-service.js';
import { listenOnSocket } from '../mcp/socket-server.js';
import { DEFAULT_LIMITS, type ModelSettings } from '../model-settings.js';
import type { Redactor } from '../redact.js';
import { timerMs } from '../timer-ms.js';
import type { Installation } from './install-program.js';
import { GATEWAY_SOCKET, type Launch, MCP_SOCKET, prepareLaunch } from './prepare-launch.js';

const SHELL_NOT_FOUND = 127;
const KEPT_OUTPUT_CHARS = 4000;
const QUOTED_OUTPUT_CHARS = 600;
/** The sandbox keeps the head of a stream, and an agent's reason for failing is at its end. */
const MAX_OUTPUT_BYTES = 32 * 2 ** 20;

export interface SandboxedTrial {
  spec: SandboxedSpec;
  settings: ModelSettings;
  installation?: Installation;
  redact: Redactor;
  /** An empty folder, which the sandbox will see. */
  dir: string;
  episode: Episode;
  workplace: Workplace;
}

/** One episode of an agent whose only ways out of the sandbox are the gateway and the episode's tools. */
export async function runInSandbox(trial: SandboxedTrial, context: EpisodeContext): Promise<EpisodeResult> {
  const { spec, settings, installation, dir, episode, workplace } = trial;
  const seconds = settings.agentTimeoutSeconds ?? DEFAULT_LIMITS.agentTimeoutSeconds;
  const prompt = `${episode.system}\n\n${episode.user}`;
  const { reasoningEffort } = settings;
  const { path } = workplace;
  const launch = await prepareLaunch(dir, { spec, installation, prompt, path, seconds, reasoningEffort });
  context.record({ type: 'system', text: episode.system });
  context.record({ type: 'user', text: episode.user });

  const mounts = [...workplace.spec.mounts, ...launch.mounts];
  const sandbox = await workplace.backend.open({ ...workplace.spec, mounts, network: false });
  try {
    const result = await supervise(trial, { sandbox, launch, prompt, seconds }, context);
    await workplace.collect?.(sandbox);
    return result;
  } finally {
    await sandbox.close();
  }
}

async function supervise(
  { spec, settings, redact, dir, episode, workplace }: SandboxedTrial,
  { sandbox, launch, prompt, seconds }: { sandbox: Sandbox; launch: Launch; prompt: string; seconds: number },
  context: EpisodeContext,
): Promise<EpisodeResult> {
  const { text: name, provider, model } = spec;
  const { maxTurns } = episode;
  const socket = join(dir, GATEWAY_SOCKET);
  const gateway = await openGateway({ socket, name, provider, model, settings, maxTurns, context });
  // A turn is a reply of the model, which the gateway counts.
  const tools = createEpisodeService({ ...episode, maxTurns: Infinity }, gateway.toolContext, redact);
  // The prompt is on stdin, and a client would hand the server's instructions to its model a second time.
  const server = await listenOnSocket(join(dir, MCP_SOCKET), { ...tools, instructions: undefined });

  const over = new AbortController();
  // The gateway closes at once, so that no closing words are paid for after a submission.
  const closing = once(over.signal, 'abort').then(() => gateway.close());
  void Promise.race([tools.ended, gateway.ended]).then(() => over.abort());
  const started = performance.now();
  const [ran] = await Promise.allSettled([
    sandbox.exec({
      command: launch.command,
      env: launch.env,
      stdin: prompt,
      timeoutMs: timerMs(seconds),
      maxOutputBytes: MAX_OUTPUT_BYTES,
      signal: AbortSignal.any([over.signal, context.signal]),
    }),
  ]);
  const agentMs = Math.round(performance.now() - started);
  over.abort();
  server.close();
  const [ofTools, ofGateway] = await Promise.all([tools.close(), closing]);
  if (ran.status === 'fulfilled') recordOutput(ran.value, redact, context);

  context.signal.throwIfAborted();
  const turns = gateway.turns() || tools.turns();
  const ending = ofTools ?? ofGateway;
  if (ending && 'failure' in ending) throw ending.failure;
  if (ending) return { stop: ending.stop, turns, agentMs };
  if (ran.status === 'rejected') throw ran.reason;
  // A script may edit a tree with no model and no tool.
  const acted = turns > 0 || (workplace.collect !== undefined && !spec.program);
  if (ran.value.exitCode === 0 && !ran.value.limit && acted) return { stop: 'silent', turns, agentMs };
  throw failureOf(ran.value, { name, seconds, turns, redact });
}

function recordOutput(result: ExecResult, redact: Redactor, context: EpisodeContext): void {
  for (const stream of ['stdout', 'stderr'] as const) {
    const text = redact.content(result[stream].trim()).slice(-KEPT_OUTPUT_CHARS);
    if (text) context.record({ type: 'note', text: `${stream}: ${text}` });
  }
}

function failureOf(
  { exitCode, limit, stdout, stderr }: ExecResult,
  { name, seconds, turns, redact }: { name: string; seconds: number; turns: number; redact: Redactor },
): Error {
  const lastWords = redact.error(stderr.trim() || stdout.trim()).slice(-QUOTED_OUTPUT_CHARS);
  const said = (what: string): string => `${name} ${what}${lastWords && `. It said: ${lastWords}`}`;
  if (limit === 'time')
    return new Error(said(`did not finish within ${seconds} s; --agent-timeout raises the limit`));
  if (limit) return new Error(said(`passed the sandbox's limit on ${limit}`));
  if (exitCode === 0) return new Error(said('exited without calling its model or a tool'));
  if (exitCode === SHELL_NOT_FOUND && turns === 0) {
    return new SetupError(
      said('did not start. Its program and perl must be in the sandbox: under /usr, or in the --image'),
    );
  }
  return new Error(said(`exited with ${exitCode} before it finished`));
}
