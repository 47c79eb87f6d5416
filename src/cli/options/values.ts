import { InvalidArgumentError, Option } from 'commander';

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number of 1 or more.');
  return Number(text);
}

export function numberThat(holds: (value: number) => boolean, wanted: string): (text: string) => number {
  return (text) => {
    if (text.trim() === '' || !holds(Number(text))) throw new InvalidArgumentError(`Give ${wanted}.`);
    return Number(text);
  };
}

export const nonNegativeNumber = numberThat(
  (value) => value >= 0 && value < Infinity,
  'a number of 0 or more',
);
export const fraction = numberThat((value) => value >= 0 && value <= 1, 'a number from 0 to 1');

/** For an option that may be repeated. */
export const collect = (text: string, earlier: string[] = []): string[] => [...earlier, text];

export function choice(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices);
}
