import type { AuditResult } from '../../audit/index.js';
import { type Basis, type Entry, entriesOf } from '../../document/entries.js';
import { InputError } from '../../errors/index.js';
import { scoredTrials } from '../../locate/index.js';
import { locateBasis } from '../../locate/report/locate-board.js';
import { problemOf, repairBasis } from '../../repair/report/repair-board.js';
import type { RunSource, Source } from '../inputs/sources.js';

export const METRICS = ['file_f1', 'true_negative_rate', 'solve_rate', 'decided_rate'] as const;
export type ComparedMetric = (typeof METRICS)[number];

/** One trial's score. More is better in every metric. */
export interface Measure {
  metric: ComparedMetric;
  task: string;
  project: string;
  value: number;
}

export interface Contestant {
  agent: string;
  basis: Basis;
  unscored: number;
  refused: number;
  measures: Measure[];
}

/** The chosen agent's scores in a folder. `flag` is how the user would choose. */
export function contestantOf(source: Source, agent: string | undefined, flag: string): Contestant {
  function contestant<Result>(
    from: RunSource<Result>,
    basisOf: (entry: Entry<Result>) => Basis,
    measuresOf: (entry: Entry<Result>) => Measure[],
    wasRefused: (result: Result) => boolean,
  ): Contestant {
    const entries = entriesOf([from]);
    const [entry, second] = entries.filter((one) => one.agent === (agent ?? one.agent));
    if (!entry || second) {
      const problem = second ? 'has several agents' : `has no agent ${agent ?? 'at all'}`;
      const names = entries.map((one) => one.agent).join(', ');
      throw new InputError(`${from.folder.path} ${problem}. Choose with --agent or ${flag}: ${names}`);
    }
    const scored = entry.trials.filter((trial) => trial.status === 'scored');
    return {
      agent: entry.agent,
      basis: basisOf(entry),
      unscored: entry.planned.length - scored.length,
      refused: scored.filter(({ result }) => wasRefused(result)).length,
      measures: measuresOf(entry),
    };
  }

  switch (source.track) {
    case 'locate':
      return contestant(
        source,
        locateBasis,
        ({ trials }) =>
          scoredTrials(trials).map(({ key, result, score }) => ({
            metric: result.phase === 'a' ? 'file_f1' : 'true_negative_rate',
            task: key.case,
            project: result.case.project,
            value: result.phase === 'a' ? score.file_f1 : Number(score.true_negative),
          })),
        ({ effort }) => effort?.stop === 'refused',
      );
    case 'repair':
      return contestant(
        source,
        repairBasis,
        ({ trials }) =>
          trials
            .filter((trial) => trial.status === 'scored')
            .map(({ key, result }) => ({
              metric: 'solve_rate',
              task: problemOf(key),
              project: result.project,
              value: Number(result.solved),
            })),
        ({ failure }) => failure === 'refused',
      );
    case 'audit': {
      const basis = {
        protocol: String(source.run.manifest.pins.protocol),
        tasks: new Set<string>(),
        answers: new Map(),
      };
      return contestant(
        source,
        () => basis,
        decisions,
        ({ refused }) => refused === true,
      );
    }
    case 'detectors':
      throw new InputError(
        `${source.folder.path} holds an evaluation of detectors. Give both detectors to one \`dataset evaluate\`, which pairs them.`,
      );
  }
}

function decisions({ trials }: Entry<AuditResult>): Measure[] {
  return trials
    .filter((trial) => trial.status === 'scored')
    .flatMap(({ result: { instances, project, refused } }) =>
      instances.map(({ dataset, instance, outcome }) => ({
        metric: 'decided_rate',
        task: `${dataset} ${instance}`,
        project,
        value: Number(!refused && (outcome === 'confirmed' || outcome === 'label_correction')),
      })),
    );
}
