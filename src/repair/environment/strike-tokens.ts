import { readFile, rm, writeFile } from 'node:fs/promises';
import { runProgram, strike } from '../../host/index.js';

/** A shorter secret may stand in any file by chance. */
const SHORTEST_IN_FILES = 12;

/** Clients copy the addresses that they used into lock files and records, which the agent reads and the cache keeps. */
export async function strikeTokens(tree: string, tokens: readonly string[]): Promise<void> {
  const telling = tokens.filter(({ length }) => length >= SHORTEST_IN_FILES);
  if (telling.length === 0) return;
  // On standard input, since other users can read a program's arguments.
  const search = ['-rlF', '--null', '-D', 'skip', '-f', '-', '--', tree];
  const { exitCode, stdout, stderr } = await runProgram('grep', search, { input: telling.join('\n') });
  if (exitCode > 1) throw new Error(`what set-up left could not be searched for tokens: ${stderr.trim()}`);
  for (const path of stdout.toString().split('\0').filter(Boolean)) {
    const content = await readFile(path);
    // A binary file would not survive a change of length.
    if (content.includes(0)) await rm(path);
    else await writeFile(path, strike(content.toString('latin1'), telling), 'latin1');
  }
}
