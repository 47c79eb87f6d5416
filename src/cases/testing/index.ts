import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import yazl from 'yazl';
import { type Files, git, scratch, writeFiles } from '../../testing/index.js';

export function caseFile(...lines: unknown[]) {
  const text = lines.map((line) => `${typeof line === 'string' ? line : JSON.stringify(line)}\n`).join('');
  return join(scratch({ 'cases.jsonl': text }), 'cases.jsonl');
}

/** `{ link }` is a symlink. In a name, `@@` is written as `..`, which the zip writer would refuse. */
export async function zipBytes(entries: Record<string, string | { link: string }>) {
  const zip = new yazl.ZipFile();
  for (const [name, content] of Object.entries(entries)) {
    if (typeof content === 'string') zip.addBuffer(Buffer.from(content), name);
    else zip.addBuffer(Buffer.from(content.link), name, { mode: 0o120777 });
  }
  zip.end();
  const bytes = await buffer(zip.outputStream);
  // Compressed content can hold the same three bytes by chance.
  if (!Object.keys(entries).some((name) => name.includes('@@/'))) return bytes;
  return Buffer.from(bytes.toString('latin1').replaceAll('@@/', '../'), 'latin1');
}

export async function zipFile(entries: Parameters<typeof zipBytes>[0]) {
  const path = join(scratch(), 'tree.zip');
  writeFileSync(path, await zipBytes(entries));
  return path;
}

export function datedCommit(dir: string, day: string, message: string, files: Files = {}) {
  git(writeFiles(dir, files), 'add', '--all');
  const settings = [
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.invalid',
    '-c',
    'commit.gpgsign=false',
  ];
  const env = { ...process.env, GIT_COMMITTER_DATE: `${day}T12:00:00Z` };
  execFileSync('git', [...settings, '-C', dir, 'commit', '--quiet', '--message', message], { env });
  return git(dir, 'rev-parse', 'HEAD');
}
