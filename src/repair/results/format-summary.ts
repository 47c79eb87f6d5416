import { describeDamage } from '../../runs/index.js';
import { textTable } from '../../tables/index.js';
import { REPAIR_FAILURES } from './result.js';
import type { RepairAgentScore, RepairScore, RepairSummary } from './summary.js';

const percent = (fraction: number): string => `${(fraction * 100).toFixed(1)}%`;

export function formatRepairSummary(summary: RepairSummary): string {
  const { agents, solved, scored, errors, pending, problems } = summary;
  const unconfined = agents.filter(({ confined }) => !confined).map(({ agent }) => agent);
  return [
    textTable([
      [
        'agent',
        'prompt',
        'solved',
        'rate (95% interval)',
        'pass@k',
        'refused',
        'errors',
        'tokens in',
        'out',
        'cost',
      ],
      ...agents.flatMap(scoreRows),
    ]),
    failureTable(agents),
    unconfined
      .map((agent) => `${agent} ran outside the sandbox and could reach more than its tools.`)
      .join('\n'),
    problems.map(({ task, message, trials }) => `${task} (${trials} unscored): ${message}`).join('\n'),
    ...describeDamage(summary.damaged),
    `Solved ${solved} of ${scored} scored trials; ${errors} unscored${pending > 0 ? `, ${pending} of them not run` : ''}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function scoreRows(agent: RepairAgentScore): (string | number)[][] {
  const prompts = Object.entries(agent.by_prompt_type);
  const scores: [string, RepairScore][] = prompts.length > 1 ? [...prompts, ['all', agent]] : prompts;
  return scores.map(
    ([prompt, { solved, scored, solve_rate, interval, pass_at_k, refused, errors, usage }]) => {
      const [k, chance] = Object.entries(pass_at_k).at(-1) ?? [];
      return [
        agent.agent,
        prompt,
        `${solved} of ${scored}`,
        solve_rate === null || !interval
          ? '-'
          : `${percent(solve_rate)} (${interval.map(percent).join(' to ')})`,
        chance === undefined ? '-' : `${percent(chance)} @${k}`,
        refused,
        errors,
        usage.input_tokens,
        usage.output_tokens,
        usage.cost_usd === null ? '-' : `$${usage.cost_usd.toFixed(2)}`,
      ];
    },
  );
}

function failureTable(agents: RepairAgentScore[]): string {
  const seen = REPAIR_FAILURES.filter((name) => agents.some(({ failures }) => failures[name] > 0));
  if (seen.length === 0 && agents.every(({ flagged }) => flagged === 0)) return '';
  return textTable([
    ['why unsolved', ...seen.map((name) => name.replaceAll('-', ' ')), 'flagged'],
    ...agents.map(({ agent, failures, flagged }) => [agent, ...seen.map((name) => failures[name]), flagged]),
  ]);
}
