import fc from 'fast-check';
import { expect, it } from 'vitest';
import { normalizeBody, normalSha1 } from '../index.js';

it.each([
  [' a /* x */\n\t b // y\r\n c ', 'a b c'],
  ['f(/* x */1)', 'f(1)'],
  ['get("http://host/*x*/"); // note', 'get("http://host/*x*/");'],
  ['s = "a\\"// b"; // c', 's = "a\\"// b";'],
  ['s = "a\\\\"; // c', 's = "a\\\\";'],
  ['c = \'"\'; // "x"', "c = '\"';"],
  ["#error don't // x\ny /* it's */ z", "#error don't y z"],
  ['s = "a\\\n//b";', 's = "a\\ //b";'],
  ['a /*/ b */ c / d', 'a c / d'],
  ['a /* cut off', 'a'],
  ['é\u00a0ü', 'é\u00a0ü'],
])('normalizes %j', (body, expected) => {
  expect(normalizeBody(body)).toBe(expected);
});

it('hashes the normalized body, unless nothing is left', () => {
  expect(normalSha1(' abc // x')).toBe('a9993e364706816aba3e25717850c26c9cd0d89d');
  expect(normalSha1(' /* x */ ')).toBeUndefined();
});

it('agrees with the rule written as regular expressions', () => {
  const rule = /("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|\/\/[^\n]*|\/\*.*?(?:\*\/|$)/gs;
  const text = fc.string({ unit: fc.constantFrom(...'//**"\'\\\n \taé'), maxLength: 30, size: 'max' });
  fc.assert(
    fc.property(text, (body) => {
      expect(normalizeBody(body)).toBe(body.replace(rule, '$1').replace(/\s+/g, ' ').trim());
    }),
    { numRuns: 5000 },
  );
});
