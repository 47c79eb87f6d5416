import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { InputError } from '../errors/index.js';
import { isAlive, isRenewed, keepRenewed, OWNER } from '../host/index.js';

const TRIES = 4;
const CLAIM = /^\.lock_(?<owner>\w+-(?<pid>\d+))_[\w-]{36}_(?<host>.*)$/;

/**
 * One writer a folder. Each process leaves a claim and then looks for others', so two can never both
 * go on. A killed process's claim is void at once, which a lock that has to time out would not give.
 */
export async function withRunLock<Result>(dir: string, work: () => Promise<Result>): Promise<Result> {
  await mkdir(dir, { recursive: true });
  const own = `.lock_${OWNER}_${randomUUID()}_${hostname()}`;
  const path = join(dir, own);
  for (let attempt = 1; ; attempt++) {
    await writeFile(path, '');
    const rival = await findRival(dir, own);
    if (rival === undefined) break;
    await rm(path, { force: true });
    if (attempt === TRIES) {
      throw new InputError(
        `${dir} is in use by another run (${rival}). Wait for it, or choose another folder.`,
      );
    }
    // Two that start together both step back; chance lets one through.
    await setTimeout(Math.random() * 100);
  }
  const heartbeat = keepRenewed(path);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    await rm(path, { force: true });
  }
}

async function findRival(dir: string, own: string): Promise<string | undefined> {
  for (const name of await readdir(dir)) {
    const { owner, pid, host } = name.match(CLAIM)?.groups ?? {};
    if (owner === undefined || name === own) continue;
    // Another process may have the owner's id by now, so the claim must also be fresh.
    if (isAlive(owner) !== false && isRenewed(join(dir, name))) return `process ${pid} on ${host}`;
    await rm(join(dir, name), { force: true });
  }
  return undefined;
}
