import { findCwe, shortCweName } from '../cwe/index.js';
import { packageVersion } from '../host/index.js';
import type { Finding } from './finding.js';
import type { ScanReport } from './scan.js';

/** Brackets would make a link, and braces a placeholder (SARIF 2.1.0, sections 3.11.5 and 3.11.6). */
const message = (text: string): { text: string } => ({
  text: text.replace(/[[\]\\]/g, '\\$&').replace(/[{}]/g, '$&$&'),
});

/** SARIF 2.1.0. Paths count from the top of the repository, as code-scanning services expect. */
export function toSarif({
  findings,
  cwes,
  skipped,
  prefix,
  agent,
  errors,
  withheld,
  struck,
}: ScanReport): Record<string, unknown> {
  const place = (path: string, line: number, snippet?: string): Record<string, unknown> => ({
    physicalLocation: {
      artifactLocation: {
        uri: (prefix + path).split('/').map(encodeURIComponent).join('/'),
        uriBaseId: '%SRCROOT%',
      },
      region: { startLine: line, ...(snippet && { snippet: { text: snippet } }) },
    },
  });
  const result = ({
    path,
    cwe,
    score,
    excerpts: [first, ...others],
    reasons,
    fingerprint,
    other_cwes,
    copies,
  }: Finding): Record<string, unknown> => ({
    ruleId: cwe,
    ruleIndex: cwes.indexOf(cwe),
    level: 'note',
    rank: Number((score * 100).toFixed(2)),
    message: message(
      `A place to review for ${cwe} (${shortCweName(cwe)}): ${first?.reason ?? reasons[0] ?? `${agent} named this file`}.`,
    ),
    locations: [place(path, first?.line ?? 1, first?.text)],
    relatedLocations: others.map(({ line, text, reason }, id) => ({
      id,
      ...place(path, line, text),
      message: message(reason),
    })),
    partialFingerprints: { 'vulntrial/v1': fingerprint },
    properties: { other_cwes, copies },
  });
  return {
    $schema: 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'vulntrial', semanticVersion: packageVersion(), rules: cwes.map(rule) } },
        invocations: [
          {
            executionSuccessful: errors.length === 0,
            toolExecutionNotifications: errors.map(({ cwe, error }) => ({
              level: 'error',
              message: message(`${cwe}: ${error}`),
            })),
          },
        ],
        results: findings.map(result),
        properties: { agent, skipped, withheld, struck },
      },
    ],
  };
}

function rule(id: string): Record<string, unknown> {
  const number = id.slice('CWE-'.length);
  const description = { text: findCwe(id)?.description ?? id };
  return {
    id,
    shortDescription: { text: `Review for ${shortCweName(id)}` },
    fullDescription: description,
    help: description,
    helpUri: `https://cwe.mitre.org/data/definitions/${number}.html`,
    defaultConfiguration: { level: 'note' },
    properties: { tags: ['security', `external/cwe/cwe-${number.padStart(3, '0')}`], precision: 'low' },
  };
}
