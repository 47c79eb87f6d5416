import { moduleOf } from '../../code/index.js';
import { type BoundFunction, type Change, isChanged, isInert, lineOf } from '../model/binding.js';

/** The functions whose signature the fix changes. */
function resignedAmong(functions: BoundFunction[]): BoundFunction[] {
  return functions.filter((bound) => {
    const bodyStart = moduleOf(bound.file)?.indented ? /:\s*(#.*)?\n/ : '{';
    const headOf = (text: string): string | undefined => text.split(bodyStart)[0]?.replace(/\s+/g, '');
    const differs = bound.fixed !== null && headOf(bound.vulnerable.text) !== headOf(bound.fixed.text);
    return differs || bound.new_parameters !== undefined;
  });
}

/** The changed functions that have such a signature, or that call one which has. */
export function sharingAnInterface(functions: BoundFunction[]): BoundFunction[] {
  const resigned = resignedAmong(functions);
  return functions
    .filter((bound) => bound.fixed && isChanged(bound))
    .filter((bound) => mentions(`${bound.vulnerable.text} ${bound.fixed?.text}`, resigned));
}

/** All that the fix does to the function is to take a new argument, or to pass one on. */
export function onlyPassesArguments(bound: BoundFunction, functions: BoundFunction[]): boolean {
  const resigned = resignedAmong(functions);
  const passes = ({ kind, fixed_lines }: Change): boolean =>
    kind !== 'guard' && mentions(fixed_lines.map((line) => lineOf(bound.fixed, line)).join('\n'), resigned);
  return (
    bound.changes.every((change) => isInert(change) || change.kind === 'context' || passes(change)) &&
    bound.changes.some(passes)
  );
}

function mentions(text: string, functions: BoundFunction[]): boolean {
  const words = new Set(text.match(/[\w$]+/g));
  return functions.some(({ name }) => words.has(name));
}
