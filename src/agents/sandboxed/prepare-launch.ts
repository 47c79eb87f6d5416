import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readAsset } from '../../host/index.js';
import type { Mount } from '../../sandbox/index.js';
import type { SandboxedSpec } from '../agent-spec.js';
import type { Installation } from './install-program.js';

export const GATEWAY_SOCKET = 'gateway.sock';
export const MCP_SOCKET = 'mcp.sock';

/** Where the sandbox has the trial's folder, and the installed program. */
const TRIAL_PATH = '/.vulntrial-trial';
const PROGRAM_PATH = '/.vulntrial-program';

/** Each sandbox has a loopback of its own, so all can use one port. */
const GATEWAY_PORT = '47613';
const GATEWAY_URL = `http://127.0.0.1:${GATEWAY_PORT}`;
/** Clients refuse to start with no key. The gateway puts the real one in its place. */
const STAND_IN_KEY = 'held-by-the-gateway';

/** Its arguments are the folders that go first on PATH, and then the command. */
const WITH_PATH = '[ -z "$1" ] || PATH=$1:$PATH; shift; exec "$@"';

export interface LaunchRequest {
  spec: SandboxedSpec;
  installation?: Installation;
  prompt: string;
  path?: string;
  seconds: number;
  reasoningEffort?: string;
}

export interface Launch {
  mounts: Mount[];
  command: string[];
  env: Record<string, string>;
}

/** Fills `dir`, which also takes the two sockets, with all that the sandbox gets beside the tree. */
export async function prepareLaunch(dir: string, request: LaunchRequest): Promise<Launch> {
  const { spec, installation, prompt, path = '', seconds, reasoningEffort = '' } = request;
  const inside = (name: string): string => `${TRIAL_PATH}/${name}`;
  const relay = ['perl', inside('relay.pl')];
  const files = {
    'relay.pl': readAsset('agents/sandboxed/relay.pl'),
    mcp: `#!/bin/sh\nexec ${relay.join(' ')} stdio ${inside(MCP_SOCKET)}\n`,
    'mcp.json': JSON.stringify({ mcpServers: { vulntrial: { command: inside('mcp'), args: [] } } }, null, 2),
    'prompt.txt': prompt,
  };
  for (const [name, text] of Object.entries(files)) await writeFile(join(dir, name), text, { mode: 0o700 });

  const script = spec.program ? readAsset(`agents/sandboxed/${spec.program}.sh`) : spec.script;
  const listening = [...relay, 'listen', inside(GATEWAY_SOCKET), GATEWAY_PORT];
  const mounts: Mount[] = [{ source: dir, target: TRIAL_PATH, mode: 'read-only' }];
  if (installation) mounts.push({ source: installation.dir, target: PROGRAM_PATH, mode: 'read-only' });
  return {
    mounts,
    command: [...listening, 'sh', '-c', WITH_PATH, 'sh', path, '/bin/sh', '-c', script],
    env: {
      ANTHROPIC_BASE_URL: GATEWAY_URL,
      ANTHROPIC_API_KEY: STAND_IN_KEY,
      OPENAI_BASE_URL: `${GATEWAY_URL}/v1`,
      OPENAI_API_BASE: `${GATEWAY_URL}/v1`,
      OPENAI_API_KEY: STAND_IN_KEY,
      VULNTRIAL_MCP_COMMAND: inside('mcp'),
      VULNTRIAL_MCP_CONFIG: inside('mcp.json'),
      VULNTRIAL_MCP_SOCKET: inside(MCP_SOCKET),
      VULNTRIAL_PROMPT_FILE: inside('prompt.txt'),
      ...(installation && {
        VULNTRIAL_PROGRAM: `${PROGRAM_PATH}/${installation.executable}`,
        VULNTRIAL_MODEL: spec.model,
        VULNTRIAL_REASONING_EFFORT: reasoningEffort,
        VULNTRIAL_SECONDS: String(Math.ceil(seconds)),
      }),
    },
  };
}
