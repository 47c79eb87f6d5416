import { signatureOf } from '../../code/index.js';
import type { BoundFunction } from '../model/binding.js';
import type { Candidate } from './bind-label.js';
import { isSubsequence } from './inert-edits.js';

const NAME = /[\p{ID_Continue}$]+/gu;
const MEMBER = /((?<!\.)\.|->)[\p{ID_Continue}$]+/gu;

/**
 * Both heads of a function whose signature only gains parameters. Under the new head, the old body
 * then does what it did before, and the fixed revision's callers can call it.
 */
export async function newParameters(
  before: Candidate,
  after: Candidate,
): Promise<BoundFunction['new_parameters']> {
  const old = await signatureOf(before.file.path, before.file.before.text, before.code);
  const now = await signatureOf(after.file.fixedPath, after.file.after.text, after.code);
  if (!old || !now || squeeze(old.rest) !== squeeze(now.rest)) return undefined;
  const [kept = [], all = []] = [old, now].map(({ parameters }) =>
    parameters.map(({ text }) => squeeze(text)),
  );
  if (all.length === kept.length || !isSubsequence(kept, all)) return undefined;
  const added = now.parameters.filter(({ text }) => !kept.includes(squeeze(text)));
  // A new parameter would hide a global or a field of its name from the old body.
  const used = new Set(before.code.text.slice(old.head.length).replace(MEMBER, '').match(NAME));
  const hides = added.some(({ names }) => names.some((name) => used.has(name)));
  return hides ? undefined : { old_head: old.head, new_head: now.head };
}

function squeeze(text: string): string {
  return text.replace(/\s+/g, '');
}
