import { agentName } from '../../agents/index.js';
import {
  type Block,
  type Chapter,
  cautions,
  entriesOf,
  errorTable,
  type Folder,
  filteredRoute,
  folderChapters,
  note,
  type RunSource,
  type Shares,
  sharesFigure,
  type TrialView,
  trialCounts,
  trialDetails,
  trialsPage,
} from '../../document/index.js';
import { counted } from '../../host/index.js';
import { groupBy } from '../../stats/index.js';
import { type Table, tableIfAny, tableOf } from '../../tables/index.js';
import { type AuditedInstance, type AuditResult, type AuditSummary, OUTCOMES } from '../index.js';
import { instanceDetail } from './instance-detail.js';
import { instanceRoute, instancesOf, type ReportedInstance } from './instances.js';
import { OUTCOME_LOOKS } from './outcome-looks.js';

export interface AuditSource extends RunSource<AuditResult> {
  summary: AuditSummary;
}

/** Folders are never pooled, since a label that two of them audited would count twice. */
export function auditChapters(sources: AuditSource[]): Chapter[] {
  return folderChapters('Audit', sources, (source, id) => {
    const { folder, run, summary } = source;
    const entries = entriesOf([source]);
    const all = run.trials.flatMap((trial) => (trial.status === 'scored' ? instancesOf(trial) : []));
    const counting = new Set(summary.instances.map(identity));
    const instances = all.filter((one) => counting.has(identity(one)));
    const rejected = new Set(summary.instances.filter(({ today }) => today).map(identity));
    const isRejected = (one: ReportedInstance): boolean => rejected.has(identity(one));
    const projects = new Set(instances.map(({ project }) => project));
    return {
      context: [
        counted(instances.length, 'instance'),
        counted(projects.size, 'project'),
        trialCounts(entries),
      ],
      unfinished: run.pending.length > 0,
      pages: [
        {
          id: 'outcomes',
          title: 'Outcomes',
          blocks: () => [
            ...cautions(entries),
            ...refusalTable(source),
            ...rejectionNote(rejected.size),
            ...outcomeBlocks(id, source),
            ...errorTable(entries),
          ],
        },
        {
          id: 'instances',
          title: 'Instances',
          blocks: () => [instanceTable(folder, instances, isRejected), ...skippedTable(source)],
        },
        trialsPage(entries, auditTrialView),
      ],
      details: new Map([
        ...all.map((one) => [instanceRoute(folder, one), () => instanceDetail(folder, one)] as const),
        ...trialDetails(id, entries, auditTrialView),
      ]),
    };
  });
}

function identity({ trial, dataset, instance }: AuditedInstance | ReportedInstance): string {
  return JSON.stringify([trial, dataset, instance]);
}

function rejectionNote(count: number): Block[] {
  const text = `Today's rules reject ${counted(count, 'decision')} that earlier rules reached. The figures count each as stored; its page says what is missing.`;
  return count > 0 ? [note(text, 'warn')] : [];
}

function outcomeBlocks(id: string, { summary: { instances, agents } }: AuditSource): Block[] {
  if (instances.length === 0) return [note('No function has been audited.', 'muted')];
  const series = OUTCOMES.map((outcome) => ({
    name: OUTCOME_LOOKS[outcome].text,
    color: OUTCOME_LOOKS[outcome].color,
  }));
  const figure = (rowTitle: string, rows: Shares['rows'], caption?: string): Block => {
    const name = rowTitle.toLowerCase();
    const heading = { id: `by-${name}`, title: `Outcomes by ${name}`, caption };
    return sharesFigure({ ...heading, rowTitle, unit: 'instances', series, rows });
  };
  const by = (column: 'Dataset' | 'Project'): Shares['rows'] =>
    [...groupBy(instances, (one) => (column === 'Dataset' ? one.dataset : one.project))]
      .sort(([, a], [, b]) => b.length - a.length)
      .map(([label, own]) => ({
        label,
        link: filteredRoute(id, 'instances', { [column]: label }),
        counts: OUTCOMES.map((wanted) => own.filter(({ outcome }) => outcome === wanted).length),
      }));
  const byAgent = agents.map(({ agent, confined, counts }) => ({
    label: confined ? agentName(agent) : `${agentName(agent)} (unconfined)`,
    counts: OUTCOMES.map((outcome) => counts[outcome]),
  }));
  const caption =
    'Each label counts once, by its strongest evidence. Undecided and not measured say nothing against a label.';
  return [
    figure('Dataset', by('Dataset'), caption),
    figure('Project', by('Project')),
    ...(agents.length > 1 ? [figure('Agent', byAgent, 'Each on the labels that it audited.')] : []),
  ];
}

function refusalTable({ summary: { agents, refused } }: AuditSource): Table[] {
  const caption = 'The model or its provider declined. Each outcome rests on what was measured by then.';
  return tableIfAny({ id: 'refused', title: 'Refused trials', caption }, refused > 0 ? agents : [], [
    { title: 'Agent', cell: ({ agent }) => agentName(agent) },
    { title: 'Refused', format: 'count', cell: (agent) => agent.refused },
  ]);
}

function instanceTable(
  folder: Folder,
  instances: ReportedInstance[],
  isRejected: (one: ReportedInstance) => boolean = () => false,
): Table {
  return tableOf({ id: 'instances', title: 'Instances' }, instances, [
    {
      title: 'Function',
      cell: (one) => ({ text: one.function ?? one.instance, link: instanceRoute(folder, one) }),
    },
    {
      title: 'Outcome',
      facet: true,
      cell: (one) => ({
        ...OUTCOME_LOOKS[one.outcome],
        tags: isRejected(one) ? ["rejected by today's rules"] : [],
      }),
    },
    { title: 'File', cell: ({ file }) => file },
    { title: 'Project', facet: true, cell: ({ project }) => project },
    { title: 'Fix', cell: ({ fix_sha }) => fix_sha.slice(0, 12) },
    { title: 'Dataset', facet: true, cell: ({ dataset }) => dataset },
    {
      title: 'Agent',
      facet: true,
      cell: ({ agent, confined }) => ({ text: agentName(agent), tags: confined ? [] : ['unconfined'] }),
    },
  ]);
}

function skippedTable({ summary: { skipped } }: AuditSource): Table[] {
  return tableIfAny({ id: 'skipped', title: 'Changed functions that are no instances' }, skipped, [
    { title: 'Function', cell: (one) => one.function },
    { title: 'File', cell: ({ file }) => file },
    { title: 'Reason', cell: ({ reason }) => reason },
  ]);
}

const auditTrialView: TrialView<AuditResult> = {
  variant: 'Settings',
  verdict({ instances }) {
    const byOutcome = groupBy(instances, ({ outcome }) => outcome);
    const present = OUTCOMES.filter((outcome) => byOutcome.has(outcome));
    if (present.length <= 1) return OUTCOME_LOOKS[present[0] ?? 'not_measured'];
    const counts = present.map(
      (outcome) => `${byOutcome.get(outcome)?.length} ${OUTCOME_LOOKS[outcome].text}`,
    );
    return { text: counts.join(', '), tone: 'muted' };
  },
  columns: [
    { title: 'Instances', format: 'count', cell: ({ instances }) => instances.length },
    { title: 'Attempts', format: 'count', cell: ({ attempts }) => attempts },
    { title: 'Ended', cell: ({ refused }) => (refused ? 'refused' : null) },
  ],
  describe: async (trial, folder) => ({
    facts: [
      ['Fix', trial.result.fix_sha],
      ['Attempts', trial.result.attempts],
    ],
    blocks: [instanceTable(folder, instancesOf(trial))],
  }),
};
