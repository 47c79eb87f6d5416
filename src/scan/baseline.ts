import { z } from 'zod';
import { assertReplaceable, parseJson, readText, writeJson } from '../host/index.js';
import type { Finding, Judged, JudgedLine } from './finding.js';
import { BASELINE_OUTPUT } from './scan-output.js';

/** Accepted findings. The output of `scan --format json` is one too. */
export const scanBaselineSchema = z.looseObject({
  format: z.literal(1).optional(),
  findings: z.array(
    z.looseObject({
      fingerprint: z.string(),
      line_fingerprints: z.array(z.string()).optional(),
      path: z.string().optional(),
      cwe: z.string().optional(),
    }),
  ),
});
export type ScanBaseline = z.infer<typeof scanBaselineSchema>;

export async function readBaseline(file: string): Promise<ScanBaseline> {
  return parseJson(scanBaselineSchema, await readText(file), file);
}

/**
 * A baseline accepts a finding that it knows, unless the finding has gained a line that needs review: one with
 * no guard that comes first or takes outside input. An entry may be no more than one fingerprint, of a
 * finding or of its first line.
 */
export function acceptorOf({ findings }: ScanBaseline = { findings: [] }): (judged: Judged) => boolean {
  const alone = new Set(
    findings.flatMap(({ fingerprint, line_fingerprints: lines }) => (lines ? [] : fingerprint)),
  );
  const known = new Set(
    findings.flatMap(({ fingerprint, line_fingerprints: lines = [] }) => [fingerprint, ...lines]),
  );
  const isIn = (set: Set<string>, { fingerprints }: JudgedLine): boolean =>
    fingerprints.some((one) => set.has(one));
  return ({ finding: { fingerprint }, lines }) => {
    if (alone.has(fingerprint)) return true;
    if (lines.some((line, index) => (index === 0 || line.hasGuard) && isIn(alone, line))) return true;
    const needReview = lines.filter(
      ({ hasGuard, hasInput }, index) => !hasGuard && (index === 0 || hasInput),
    );
    const isKnown = known.has(fingerprint) || lines.some((line) => isIn(known, line));
    return isKnown && needReview.every((line) => isIn(known, line));
  };
}

/** Earlier entries stay, with any notes that were added to them. */
export async function writeBaseline(
  file: string,
  findings: readonly Finding[],
  earlier?: ScanBaseline,
): Promise<void> {
  await assertReplaceable(file, BASELINE_OUTPUT);
  const entries = [
    ...findings.map(({ path, cwe, fingerprint, line_fingerprints }) => ({
      path,
      cwe,
      fingerprint,
      line_fingerprints,
    })),
    ...(earlier?.findings ?? []),
  ];
  const order = ({ path, cwe, fingerprint, line_fingerprints }: (typeof entries)[number]): string =>
    `${path} ${cwe} ${fingerprint} ${line_fingerprints}`;
  const distinct = [
    ...new Map(entries.map((entry) => [`${entry.fingerprint} ${entry.line_fingerprints}`, entry])).values(),
  ];
  return writeJson(file, {
    format: 1,
    ...earlier,
    findings: distinct.sort((a, b) => (order(a) < order(b) ? -1 : 1)),
  });
}
