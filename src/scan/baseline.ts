import { z } from 'zod';
import { assertReplaceable, parseJson, readText, writeJson } from '../host/index.js';
import type { Finding } from './finding.js';
import { BASELINE_OUTPUT } from './scan-output.js';

/** Accepted findings. The output of `scan --format json` is one too. */
export const scanBaselineSchema = z.looseObject({
  format: z.literal(1).optional(),
  findings: z.array(
    z.looseObject({ fingerprint: z.string(), path: z.string().optional(), cwe: z.string().optional() }),
  ),
});
export type ScanBaseline = z.infer<typeof scanBaselineSchema>;

export async function readBaseline(file: string): Promise<ScanBaseline> {
  return parseJson(scanBaselineSchema, await readText(file), file);
}

/** Earlier entries stay, with any notes that were added to them. */
export async function writeBaseline(
  file: string,
  findings: readonly Finding[],
  earlier?: ScanBaseline,
): Promise<void> {
  await assertReplaceable(file, BASELINE_OUTPUT);
  const entries = [
    ...findings.map(({ path, cwe, fingerprint }) => ({ path, cwe, fingerprint })),
    ...(earlier?.findings ?? []),
  ];
  const order = ({ path, cwe, fingerprint }: (typeof entries)[number]): string =>
    `${path} ${cwe} ${fingerprint}`;
  const distinct = [...new Map(entries.map((entry) => [entry.fingerprint, entry])).values()];
  return writeJson(file, {
    format: 1,
    ...earlier,
    findings: distinct.sort((a, b) => (order(a) < order(b) ? -1 : 1)),
  });
}
