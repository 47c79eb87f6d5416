import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath, programOutput } from '../../dist/host/index.js';

export const CLI = packagePath('dist/cli/main.js');

/** The real command, from the case file to the summary. Resolves to the process's own use of resources. */
export async function runVulntrial({ lines, url, work, args, env }) {
  const dir = mkdtempSync(join(work, 'run-'));
  const cases = lines.map((line, index) => JSON.stringify({ ...line, id: `case-${index}` }));
  writeFileSync(join(dir, 'cases.jsonl'), cases.join('\n'));
  const command = [
    'locate',
    '--cases',
    'cases.jsonl',
    '--agent',
    'compatible:instant',
    '--api-base',
    url,
    '--out',
    'out',
  ];
  await programOutput(
    process.execPath,
    ['--import', new URL('report-usage.mjs', import.meta.url).href, CLI, ...command, ...args],
    { cwd: dir, env },
  );
  return JSON.parse(readFileSync(join(dir, 'usage.json'), 'utf8'));
}
