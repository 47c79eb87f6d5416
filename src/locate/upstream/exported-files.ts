import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { assertReplaceable, isOwnOutput, jsonOutput } from '../../host/index.js';

const RESULT = jsonOutput('a result file', ['alpha_id', 'vulntrial']);

/**
 * Refuses to replace anything but an earlier export, and so upstream's own results too. Traces and
 * `aggregate.json` are the same in both, so the result files beside them tell whose they are.
 */
export async function assertExportReplaceable(folder: string, stems: readonly string[]): Promise<void> {
  const exported = new Set<string>();
  for (const name of await readdir(folder).catch(() => []))
    if (/_phase_[ab]\.json$/.test(name) && (await isOwnOutput(join(folder, name), RESULT)))
      exported.add(name);
  for (const stem of stems) {
    await assertReplaceable(join(folder, `${stem}.json`), RESULT);
    await assertReplaceable(join(folder, `${stem}_trace.json`), {
      name: 'a trace',
      recognizes: (text) => exported.has(`${stem}.json`) && text.startsWith('['),
    });
  }
  await assertReplaceable(join(folder, 'aggregate.json'), {
    name: 'an aggregate',
    recognizes: (text) => exported.size > 0 && /^\{\s*"phase_[ab]"/.test(text),
  });
}
