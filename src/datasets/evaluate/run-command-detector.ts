import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, open, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../errors/index.js';
import { removeTree, sha256 } from '../../host/index.js';
import { fileSha256 } from '../release/output-folder.js';
import type { DetectorData } from './detector-data.js';

export interface CommandRun {
  command: string;
  data: DetectorData;
  seed: number;
  /** This run's own folder, for its model, log and scores. */
  dir: string;
  retrain: boolean;
}

const LOG_TAIL_BYTES = 2000;

/**
 * Runs `COMMAND train` and `COMMAND predict`, and returns the file of scores. Training can take days,
 * so a step that has finished for the same command, seed and data is not run again.
 */
export async function runCommandDetector({
  command,
  data,
  seed,
  dir,
  retrain,
}: CommandRun): Promise<{ scores: string; reused: boolean }> {
  const [model, scores] = [join(dir, 'model'), join(dir, 'scores.jsonl')];
  const trainKey = sha256(
    JSON.stringify([command, seed, await fileSha256(data.train), await fileSha256(data.valid)]),
  );
  const predictKey = trainKey + (await fileSha256(data.predict));
  const isDone = async (step: string, key: string): Promise<boolean> =>
    existsSync(join(dir, step)) && (await readFile(join(dir, step), 'utf8')) === key;

  const reused = !retrain && (await isDone('trained', trainKey));
  if (!reused) {
    await removeTree(dir);
    await mkdir(model, { recursive: true });
    await runStep(
      command,
      ['train', '--train', data.train, '--valid', data.valid, '--model', model, '--seed', String(seed)],
      dir,
    );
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
