import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, open, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { InputError } from '../../errors/index.js';
import { removeTree, sha256 } from '../../host/index.js';
import { fileSha256 } from '../release/output-folder.js';
import type { DetectorData } from './detector-data.js';

/** A program that takes `train` and `predict` after its `argv`. */
export interface DetectorProgram {
  /** For messages. */
  label: string;
  /** With `digest`, what a stored model must share with this program to be reused. */
  identity: string;
  digest: string;
  argv: [string, ...string[]];
  env?: Record<string, string>;
  /** It goes on from what an interrupted `train` left in the model's folder. */
  resumes?: boolean;
  /** Gets its standard output, which otherwise goes to the log. */
  onLine?(line: string): void;
}

export interface ProgramRun {
  data: DetectorData;
  seed: number;
  /** This run's own folder, for its model, log and scores. */
  dir: string;
  retrain: boolean;
}

const LOG_TAIL_BYTES = 2000;

/**
 * Runs `train` and `predict`, and returns the file of scores. Training can take days,
 * so a step that has finished for the same program, seed and data is not run again.
 */
export async function runDetectorProgram(
  program: DetectorProgram,
  { data, seed, dir, retrain }: ProgramRun,
): Promise<{ scores: string; reused: boolean }> {
  const [model, scores] = [join(dir, 'model'), join(dir, 'scores.jsonl')];
  const trainKey = sha256(
    JSON.stringify([program.identity, seed, await fileSha256(data.train), await fileSha256(data.valid)]),
  );
  const predictKey = trainKey + (await fileSha256(data.predict));
  const isDone = async (step: string, key: string): Promise<boolean> =>
    existsSync(join(dir, step)) && (await readFile(join(dir, step), 'utf8')) === key;

  // A model that has no record of its program is trusted, since training again can take days.
  const sameProgram = !existsSync(join(dir, 'program')) || (await isDone('program', program.digest));
  const keeps = !retrain && sameProgram;
  const reused = keeps && (await isDone('trained', trainKey));
  if (!reused) {
    const resumed = keeps && program.resumes && (await isDone('started', trainKey));
    if (!resumed) await removeTree(dir);
    await mkdir(model, { recursive: true });
    await writeFile(join(dir, 'program'), program.digest);
    await writeFile(join(dir, 'started'), trainKey);
    await runStep(
      program,
      ['train', '--train', data.train, '--valid', data.valid, '--model', model, '--seed', String(seed)],
      dir,
    );
    await writeFile(join(dir, 'trained'), trainKey);
  }
  if (!existsSync(scores) || !(await isDone('predicted', predictKey))) {
    await rm(join(dir, 'predicted'), { force: true });
    await rm(scores, { force: true });
    await runStep(program, ['predict', '--model', model, '--input', data.predict, '--output', scores], dir);
    if (!existsSync(scores))
      throw new InputError(`\`${program.label} predict\` did not write its --output file, ${scores}.`);
    await writeFile(join(dir, 'predicted'), predictKey);
  }
  return { scores, reused };
}

async function runStep(
  { label, argv: [file, ...first], env, onLine }: DetectorProgram,
  args: string[],
  dir: string,
): Promise<void> {
  const path = join(dir, `${args[0]}.log`);
  const log = await open(path, 'a+');
  try {
    const earlier = (await log.stat()).size;
    const child = spawn(file, [...first, ...args], {
      stdio: ['ignore', onLine ? 'pipe' : log.fd, log.fd],
      env: { ...process.env, ...env },
    });
    if (onLine && child.stdout) createInterface({ input: child.stdout }).on('line', onLine);
    const [code, signal] = await once(child, 'close');
    if (code === 0) return;
    const position = Math.max(earlier, (await log.stat()).size - LOG_TAIL_BYTES);
    const { buffer, bytesRead } = await log.read({ buffer: Buffer.alloc(LOG_TAIL_BYTES), position });
    const ending = signal ? `was ended by ${signal}` : `exited with ${code}`;
    throw new InputError(
      `\`${label} ${args[0]}\` ${ending}. The end of ${path}:\n${buffer.toString('utf8', 0, bytesRead).trim()}`,
    );
  } finally {
    await log.close();
  }
}
