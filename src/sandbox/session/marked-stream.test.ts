import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MarkedStream } from './marked-stream.js';

test('the output and the report are the same however the stream is split', () => {
  const output = fc.string({ unit: fc.constantFrom('M', 'A', 'R', 'x', '\n'), maxLength: 60 });
  fc.assert(
    fc.property(
      output,
      fc.nat(70),
      fc.infiniteStream(fc.integer({ min: 1, max: 12 })),
      (text, max, sizes) => {
        const stream = new MarkedStream('MARK', max);
        for (let rest = Buffer.from(`${text}MARK0 reportMARK`); rest.length > 0; ) {
          expect(stream.report).toBeUndefined();
          const size = sizes.next().value;
          stream.write(rest.subarray(0, size));
          rest = rest.subarray(size);
        }
        expect([stream.text(), stream.bytes, stream.truncated, stream.report]).toEqual([
          text.slice(0, max),
          text.length,
          text.length > max,
          '0 report',
        ]);
      },
    ),
  );
});
