import { quantile } from '../../dist/stats/index.js';

export const median = (values) => quantile(values, 0.5);

export const number = (value, digits = 0) =>
  value.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });

export function markdownTable([header, ...rows]) {
  const rule = header.map((_title, column) => (column === 0 ? '---' : '---:'));
  return [header, rule, ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}
