import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../testing/index.js';
import { lineFromCase, loadCases, withAuditedLabels } from './index.js';
import { caseFile } from './testing/index.js';

const line = { id: 'one', repo: 'https://example.invalid/a/b', cwe: ['CWE-22'], fixed_sha: 'a'.repeat(40) };

test('a case keeps the functions that an audit confirmed, through a case file too', async () => {
  const outcomes = [
    { outcome: 'confirmed', file: 'a.c', function: 'read' },
    { outcome: 'confirmed', file: 'b.c', function: null },
    { outcome: 'label_correction', file: 'a.c', function: 'write' },
  ].map((row) => JSON.stringify({ ...row, fix_sha: line.fixed_sha }));
  const file = join(scratch({ 'outcomes.jsonl': outcomes.join('\n') }), 'outcomes.jsonl');
  const [audited] = await withAuditedLabels(await loadCases(caseFile(line)), [file]);
  expect(await loadCases(caseFile(lineFromCase(audited, '.')))).toMatchObject([
    { auditedFiles: ['a.c', 'b.c'], auditedFunctions: ['a.c::read'] },
  ]);
});

test('an audited function needs its file', async () => {
  await expect(loadCases(caseFile({ ...line, audited_functions: ['read'] }))).rejects.toThrow('path::name');
});
