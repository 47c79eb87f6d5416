import type { SarifLog } from './sarif-log.js';
import { artifactPath } from './sarif-paths.js';

const NO_PROBLEM = ['pass', 'notApplicable', 'informational'];

export interface AnalyserResult {
  /** Relative to `root` if it lies there. */
  path: string;
  line?: number;
  level: string;
  reason: string;
  cwe: string[];
}

/** The results that report a problem and are not suppressed. */
export function sarifResults(log: SarifLog, root: string): AnalyserResult[] {
  return log.runs.flatMap((run) => {
    const { driver, extensions = [] } = run.tool ?? {};
    const allRules = [driver, ...extensions].flatMap((component) => component?.rules ?? []);
    const rules = new Map(allRules.map((rule) => [rule?.id, rule]));
    return (run.results ?? []).flatMap((result) => {
      const place = result?.locations[0]?.physicalLocation;
      const path = place && artifactPath(place.artifactLocation, run, root);
      if (!path || NO_PROBLEM.includes(result.kind ?? '') || result.baselineState === 'absent') return [];
      if (result.suppressions.some(({ status = 'accepted' }) => status === 'accepted')) return [];

      const ruleId = result.ruleId ?? result.rule?.id;
      const component = extensions[result.rule?.toolComponent?.index ?? -1] ?? driver;
      const rule = rules.get(ruleId ?? '') ?? component?.rules[result.ruleIndex ?? result.rule?.index ?? -1];
      const taxa = [...result.taxa, ...(rule?.relationships ?? []).map(({ target }) => target)];
      // Analysers name a CWE in a tag (CodeQL, Semgrep, Bandit), a taxon (gosec) or the message (Horusec).
      const mentions = JSON.stringify([rule?.properties, result.properties, result.message]).concat(
        ...taxa.map(({ id, toolComponent }) => ` ${toolComponent?.name}-${id}`),
      );
      return {
        path,
        line: place.region?.startLine,
        level: result.level ?? rule?.defaultConfiguration?.level ?? 'warning',
        reason: [ruleId ?? rule?.id, result.message?.split('\n')[0]].filter(Boolean).join(': '),
        cwe: [...new Set([...mentions.matchAll(/cwe[-/ :"[]+0*(\d+)/gi)].map((match) => `CWE-${match[1]}`))],
      };
    });
  });
}
