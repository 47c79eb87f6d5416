import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, open, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { languageOf } from '../../code/index.js';
import { InputError } from '../../errors/index.js';
import { removeTree, sha256 } from '../../host/index.js';
import { fileSha256 } from '../release/output-folder.js';
import type { DetectorData } from './detector-data.js';

export interface CommandRun {
  data: DetectorData;
  seed: number;
  /** This run's own folder, for its model, log and scores. */
  dir: string;
  retrain: boolean;
}

const LOG_TAIL_BYTES = 2000;
const COMMAND_WORD = /"[^"]*"|'[^']*'|[^\s"'=;&|]+/g;
const SCRIPT_OR_SETTINGS = /\.(sh|r|jl|jar|ya?ml|toml|ini|cfg)$/i;

/**
 * Runs `COMMAND train` and `COMMAND predict`, and returns the file of scores. Training can take days,
 * so a step that has finished for the same command, program, seed and data is not run again.
 */
export async function runCommandDetector(
  command: string,
  { data, seed, dir, retrain }: CommandRun,
): Promise<{ scores: string; reused: boolean }> {
  const [model, scores] = [join(dir, 'model'), join(dir, 'scores.jsonl')];
  const trainKey = sha256(
    JSON.stringify([command, seed, await fileSha256(data.train), await fileSha256(data.valid)]),
  );
  const predictKey = trainKey + (await fileSha256(data.predict));
  const isDone = async (step: string, key: string): Promise<boolean> =>
    existsSync(join(dir, step)) && (await readFile(join(dir, step), 'utf8')) === key;

  // A model that has no record of its program is trusted, since training again can take days.
  const program = await programDigest(command);
  const sameProgram = !existsSync(join(dir, 'program')) || (await isDone('program', program));
  const reused = !retrain && sameProgram && (await isDone('trained', trainKey));
  if (!reused) {
    await removeTree(dir);
    await mkdir(model, { recursive: true });
    await runStep(
      command,
      ['train', '--train', data.train, '--valid', data.valid, '--model', model, '--seed', String(seed)],
      dir,
    );
    await writeFile(join(dir, 'program'), program);
    await writeFile(join(dir, 'trained'), trainKey);
  }
  if (!existsSync(scores) || !(await isDone('predicted', predictKey))) {
    await rm(join(dir, 'predicted'), { force: true });
    await rm(scores, { force: true });
    await runStep(command, ['predict', '--model', model, '--input', data.predict, '--output', scores], dir);
    if (!existsSync(scores))
      throw new InputError(`\`${command} predict\` did not write its --output file, ${scores}.`);
    await writeFile(join(dir, 'predicted'), predictKey);
  }
  return { scores, reused };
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

/** The detector is the user's own program. Paths reach it as arguments, never as shell text. */
async function runStep(command: string, args: string[], dir: string): Promise<void> {
  const path = join(dir, `${args[0]}.log`);
  const log = await open(path, 'w+');
  try {
    const child = spawn('sh', ['-c', `${command.trim()} "$@"`, 'detector', ...args], {
      stdio: ['ignore', log.fd, log.fd],
    });
    const [code, signal] = await once(child, 'close');
    if (code === 0) return;
    const position = Math.max(0, (await log.stat()).size - LOG_TAIL_BYTES);
    const { buffer, bytesRead } = await log.read({ buffer: Buffer.alloc(LOG_TAIL_BYTES), position });
    const ending = signal ? `was ended by ${signal}` : `exited with ${code}`;
    throw new InputError(
      `\`${command} ${args[0]}\` ${ending}. The end of ${path}:\n${buffer.toString('utf8', 0, bytesRead).trim()}`,
    );
  } finally {
    await log.close();
  }
}
