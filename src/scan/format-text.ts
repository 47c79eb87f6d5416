import { shortCweName } from '../cwe/index.js';
import { counted } from '../host/index.js';
import { groupBy } from '../stats/index.js';
import { formatNumber } from '../tables/index.js';
import type { Finding } from './finding.js';
import type { ScanReport } from './scan.js';

const PLACES_NAMED = 10;
const PLACES_LISTED = 10;

/** The best `limit` places, grouped by weakness, the one with the best place first. */
export function formatScan(
  { findings, files, cwes, skipped = [], agent, accepted, withheld, struck, errors, usage }: ScanReport,
  { limit = PLACES_LISTED }: { limit?: number } = {},
): string {
  const places = [...groupBy(findings, ({ path, lines }) => JSON.stringify([path, lines[0]])).values()];
  const groups = [...groupBy(places.slice(0, limit), titleOf)].map(([title, own]) =>
    [title, ...own.map(([first]) => formatFinding(first as Finding)), ''].join('\n'),
  );
  const scope = `${counted(files, 'file')}, ${counted(cwes.length, 'weakness', 'weaknesses')}, agent ${agent}`;
  return [
    ...groups,
    `${counted(places.length, 'place')} to review (${scope}).`,
    places.length > limit &&
      `The best ${limit} are listed. --all lists every one, and so does --format json.`,
    findings.length > 0
      ? 'These are places to look first, not proven vulnerabilities.'
      : 'That does not show the code to be safe.',
    accepted > 0 && `The baseline accepts ${accepted} more.`,
    ...skipped.map(({ cwe, reason }) => `Skipped ${cwe}: ${reason}. --cwe ${cwe} asks for it anyway.`),
    withheld.length > 0 && `Withheld from the agent: ${listed(withheld)}.`,
    struck.length > 0 &&
      `Secrets were struck from what the model read: ${listed(struck.flatMap(({ path, lines }) => lines.map((line) => `${path}:${line}`)))}.`,
    usage.cost_usd && `Cost: ${formatNumber(usage.cost_usd, 'usd')}.`,
    ...errors.map(({ cwe, error }) => `Not scanned for ${cwe}: ${error}`),
  ]
    .filter(Boolean)
    .join('\n');
}

/** Weaknesses that have the same place share it. */
function titleOf(place: Finding[]): string {
  const weaknesses = place.flatMap(({ cwe, other_cwes = [] }) => [cwe, ...other_cwes]);
  return weaknesses.map((cwe) => `${cwe} ${shortCweName(cwe)}`).join('\n');
}

function listed(places: string[]): string {
  const more = places.length - PLACES_NAMED;
  return (
    places.slice(0, PLACES_NAMED).join(', ') +
    (more > 0 ? ` and ${more} more, which --format json lists` : '')
  );
}

function formatFinding({ path, copies = [], score, lines, excerpts, reasons }: Finding): string {
  const title = `  ${path}${lines.length > 0 ? `:${lines[0]}` : ''}  (score ${score.toFixed(2)})`;
  const code = excerpts.map(
    ({ line, text, reason }) => `  ${String(line).padStart(6)} | ${text}\n         | ^ ${reason}`,
  );
  const repeats = copies.length > 0 ? [`    The same in ${listed(copies)}.`] : [];
  return [title, ...(code.length > 0 ? code : reasons.map((reason) => `    ${reason}`)), ...repeats].join(
    '\n',
  );
}
