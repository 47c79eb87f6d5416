/** The first row is the header. Cells stay text, whatever markup they hold. */
export function markdownTable([header = [], ...rows]: readonly (readonly (string | number)[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  return [header.map(plain), header.map(() => '---'), ...rows.map((row) => row.map(plain))]
    .map(line)
    .join('\n');
}

function plain(cell: string | number): string {
  return String(cell)
    .replace(/\s+/g, ' ')
    .replace(/[\\`*[\]<>|&~$]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&');
}
