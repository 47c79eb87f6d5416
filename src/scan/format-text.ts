import { shortCweName } from '../cwe/index.js';
import { counted } from '../host/index.js';
import { groupBy } from '../stats/index.js';
import { formatNumber } from '../tables/index.js';
import type { Finding } from './finding.js';
import type { ScanReport } from './scan.js';

const PLACES_NAMED = 10;

/** Grouped by weakness, the one with the best finding first. Weaknesses with the same places share them. */
export function formatScan({
  findings,
  files,
  cwes,
  agent,
  accepted,
  withheld,
  struck,
  errors,
  usage,
}: ScanReport): string {
  const byWeakness = [...groupBy(findings, ({ cwe }) => cwe)];
  const placesOf = (group: Finding[]): string =>
    JSON.stringify(group.map(({ path, lines }) => [path, lines]));
  const groups = [...groupBy(byWeakness, ([, group]) => placesOf(group)).values()].map((alike) =>
    [
      ...alike.map(([cwe]) => `${cwe} ${shortCweName(cwe)}`),
      ...(alike[0]?.[1] ?? []).map(formatFinding),
      '',
    ].join('\n'),
  );
  const scope = `${counted(files, 'file')}, ${counted(cwes.length, 'weakness', 'weaknesses')}, agent ${agent}`;
  return [
    ...groups,
    `${counted(findings.length, 'place')} to review (${scope}).`,
    findings.length > 0
      ? 'These are places to look first, not proven vulnerabilities.'
      : 'That does not show the code to be safe.',
    accepted > 0 && `The baseline accepts ${accepted} more.`,
    withheld.length > 0 && `Withheld from the agent: ${listed(withheld)}.`,
    struck.length > 0 &&
      `Secrets were struck from what the model read: ${listed(struck.flatMap(({ path, lines }) => lines.map((line) => `${path}:${line}`)))}.`,
    usage.cost_usd && `Cost: ${formatNumber(usage.cost_usd, 'usd')}.`,
    ...errors.map(({ cwe, error }) => `Not scanned for ${cwe}: ${error}`),
  ]
    .filter(Boolean)
    .join('\n');
}

function listed(places: string[]): string {
  const more = places.length - PLACES_NAMED;
  return (
    places.slice(0, PLACES_NAMED).join(', ') +
    (more > 0 ? ` and ${more} more, which --format json lists` : '')
  );
}

function formatFinding({ path, score, lines, excerpts, reasons }: Finding): string {
  const title = `  ${path}${lines.length > 0 ? `:${lines[0]}` : ''}  (score ${score.toFixed(2)})`;
  const code = excerpts.map(
    ({ line, text, reason }) => `  ${String(line).padStart(6)} | ${text}\n         | ^ ${reason}`,
  );
  return [title, ...(code.length > 0 ? code : reasons.map((reason) => `    ${reason}`))].join('\n');
}
