import { existsSync } from 'node:fs';
import { InputError } from '../../errors/index.js';
import { writeAtomic } from '../../host/index.js';
import { type JsonFlag, printNote, printResult } from '../output.js';

export interface CaseOutputFlags extends JsonFlag {
  out?: string;
  force?: boolean;
}

/** Case lines go to `--out`, else to stdout; the report then makes way for them. */
export async function writeCaseLines(
  flags: CaseOutputFlags,
  lines: unknown[],
  report: { document: unknown; text: string },
): Promise<void> {
  const content = lines.map((line) => `${JSON.stringify(line)}\n`).join('');
  if (flags.out !== undefined) {
    if (existsSync(flags.out) && !flags.force)
      throw new InputError(`${flags.out} exists. Give --force to replace it.`);
    await writeAtomic(flags.out, content);
  }
  if (flags.out !== undefined || flags.json) return printResult(flags, report.document, () => report.text);
  process.stdout.write(content);
  printNote(report.text);
}
