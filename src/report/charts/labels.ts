import stringWidth from 'string-width';
import { printable } from '../../host/index.js';

export const FONT_SIZE = 12;
const LINE_HEIGHT = 13;
/** With another point this near, a label could be read as either's, so a minor point goes without. */
const CROWDED = 16;

/** There is no browser to measure with. This is close to Helvetica. */
export function textWidth(text: string): number {
  const count = (letters: RegExp): number => text.match(letters)?.length ?? 0;
  return (
    (0.55 * stringWidth(text) - 0.27 * count(/[ijlftr.,:;()/ -]/g) + 0.2 * count(/[mwA-Z…]/g)) * FONT_SIZE
  );
}

/** One line that XML can hold. Names differ most at their ends, so a long one loses its middle. */
export function chartText(text: string, most = 40): string {
  const letters = [...printable(text).replace(/[\s\ufffe\uffff]+/g, ' ')];
  if (letters.length <= most) return letters.join('');
  const head = Math.ceil(most * 0.55);
  return `${letters.slice(0, head).join('')}…${letters.slice(head + 1 - most).join('')}`;
}

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export interface PlacedLabel {
  text: string;
  /** Of its centre. */
  x: number;
  y: number;
}

const overlap = (a: Box, b: Box): boolean =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

function boxAround(x: number, y: number, width: number, height: number): Box {
  return { left: x - width / 2, right: x + width / 2, top: y - height / 2, bottom: y + height / 2 };
}

/** Puts each label beside its point, in pixels, clear of the points and the labels before it, or else drops it. */
export function placeLabels(
  points: readonly (PlacedLabel & { minor: boolean })[],
  frame: Box,
): PlacedLabel[] {
  const taken = points.map(({ x, y }) => boxAround(x, y, 8, 8));
  return points.flatMap(({ text, x, y, minor }) => {
    const near = points.filter((other) => Math.hypot(other.x - x, other.y - y) < CROWDED);
    if (minor && near.length > 1) return [];
    const width = textWidth(text);
    const aside = width / 2 + 7;
    const offsets = [
      [aside, -10],
      [-aside, -10],
      [aside, 11],
      [-aside, 11],
      [aside + 2, 0],
      [-aside - 2, 0],
      [0, -14],
      [0, 14],
    ] as const;
    for (const [dx, dy] of offsets) {
      const box = boxAround(x + dx, y + dy, width, LINE_HEIGHT);
      const inside =
        box.left >= frame.left &&
        box.right <= frame.right &&
        box.top >= frame.top &&
        box.bottom <= frame.bottom;
      if (!inside || taken.some((other) => overlap(box, other))) continue;
      taken.push(box);
      return { text, x: x + dx, y: y + dy };
    }
    return [];
  });
}
