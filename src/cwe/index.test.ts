import { expect, test } from 'vitest';
import { allCweIds, cweView, findCwe, normalizeCweId } from './index.js';

test('ids are read as people type them', () => {
  for (const text of ['CWE-22', 'cwe-022', ' 22 ', 'CWE 22', 'CWE\u201322'])
    expect(normalizeCweId(text)).toBe('CWE-22');
  for (const text of ['', 'CWE-', 'CWE-0', 'CVE-22', '22a', '__proto__'])
    expect(findCwe(text)).toBeUndefined();
});

test('the catalogue is closed under parents and members', () => {
  const related = allCweIds().flatMap((id) => [...findCwe(id).parents, ...findCwe(id).members]);
  expect(related.filter((id) => !findCwe(id))).toEqual([]);
  expect(findCwe('CWE-23').parents).toEqual(['CWE-22']);
  expect([cweView('top25').length, cweView('owasp').length]).toEqual([25, 10]);
});
