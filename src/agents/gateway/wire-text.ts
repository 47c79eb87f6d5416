import { objectsIn } from '../models/wire-body.js';

/** The text of a field that holds a string or a list of parts. A part with no text, such as an image, is named. */
export function textOf(field: unknown): string {
  if (typeof field === 'string') return field;
  return objectsIn(field)
    .map((part) => {
      const text = part.text ?? part.refusal ?? part.stdout;
      return typeof text === 'string' ? text : `[${typeof part.type === 'string' ? part.type : 'part'}]`;
    })
    .join('\n');
}
