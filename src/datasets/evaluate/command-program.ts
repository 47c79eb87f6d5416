import { stat } from 'node:fs/promises';
import { languageOf } from '../../code/index.js';
import { sha256 } from '../../host/index.js';
import { fileSha256 } from '../release/output-folder.js';
import type { DetectorProgram } from './run-detector-program.js';

const COMMAND_WORD = /"[^"]*"|'[^']*'|[^\s"'=;&|]+/g;
const SCRIPT_OR_SETTINGS = /\.(sh|r|jl|jar|ya?ml|toml|ini|cfg)$/i;

/** The user's own program. Paths reach it as arguments, never as shell text. */
export async function commandProgram(command: string): Promise<DetectorProgram> {
  return {
    label: command,
    identity: command,
    digest: await programDigest(command),
    argv: ['sh', '-c', `${command.trim()} "$@"`, 'detector'],
  };
}

/** Of the scripts and settings that the command names. Others, such as a log, may change on every run. */
async function programDigest(command: string): Promise<string> {
  const digests: string[] = [];
  for (const word of command.match(COMMAND_WORD) ?? []) {
    const path = word.replace(/^["']|["']$/g, '');
    const stats = await stat(path).catch(() => undefined);
    const isProgram =
      languageOf(path) !== undefined || SCRIPT_OR_SETTINGS.test(path) || Boolean((stats?.mode ?? 0) & 0o111);
    if (stats?.isFile() && isProgram) digests.push(await fileSha256(path));
  }
  return sha256(digests.join());
}
