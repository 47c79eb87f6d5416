import { z } from 'zod';
import { defineTool, type ToolAgent } from '../../agents/index.js';
import { fillTemplate, readAsset } from '../../host/index.js';
import { createLocalGate } from '../../runs/index.js';
import type { PreparedTask } from '../grading/prepared-task.js';
import type { Changes } from '../patches/changes.js';
import { patchFromChanges } from '../patches/git-patch.js';
import { hiddenTestFiles } from '../twins/twins-of-task.js';
import { judgeProposal, type Proposal, whyNotAPlace } from './try-proposal.js';

const MAX_TURNS = 8;
const MAX_PART_CHARACTERS = 20_000;

export interface AcceptedProposal extends Proposal {
  /** The ids of its tests that are kept. */
  tests: string[];
}

export interface ProposalRequest {
  prepared: PreparedTask;
  fix: Changes;
  /** The incomplete fixes that the tests miss, in words. */
  survivors: readonly string[];
  signal?: AbortSignal;
}

/** Has a model propose tests of further inputs. The harness runs each file, and tells it what was kept. */
export async function proposeTests(agent: ToolAgent, request: ProposalRequest): Promise<AcceptedProposal[]> {
  const { prepared, fix, signal = new AbortController().signal } = request;
  const accepted: AcceptedProposal[] = [];
  const submit = defineTool({
    name: 'submit_tests',
    description: 'Hand in a new file of tests. The reply says which of them are kept.',
    schema: z.object({ path: z.string(), code: z.string().min(1).max(MAX_PART_CHARACTERS) }),
    async run(proposal) {
      const { path } = proposal;
      const isTaken = accepted.some((other) => other.path === path);
      const refusal = isTaken
        ? `${path} is kept already. Choose a new file.`
        : await whyNotAPlace(prepared, path);
      if (refusal) return { text: refusal, error: 'refused' };
      const { kept, reasons } = await judgeProposal(prepared, fix, proposal, accepted, signal);
      if (kept.length > 0) accepted.push({ ...proposal, tests: kept });
      return { text: [...kept.map((id) => `${id} is kept`), ...reasons].join('\n') };
    },
  });
  const system = readAsset('repair/strength/system.md').trim();
  await agent.run(
    { system, user: await briefing(request), tools: [submit], maxTurns: MAX_TURNS },
    { signal, gate: createLocalGate(), record() {}, notify() {} },
  );
  return accepted;
}

async function briefing({ prepared: { environment }, fix, survivors }: ProposalRequest): Promise<string> {
  const files = Object.entries(await hiddenTestFiles(environment));
  const share = MAX_PART_CHARACTERS / files.length / 2;
  // A long file has its imports at the top, and usually its newest tests at the end.
  const shortened = (text: string): string =>
    text.length > 2 * share ? `${text.slice(0, share)}\n…\n${text.slice(-share)}` : text;
  return fillTemplate('repair/strength/user.md', {
    advisory: environment.task.prompts.advisory ?? environment.task.id,
    fix: String(await patchFromChanges(environment.repo, fix)).slice(0, MAX_PART_CHARACTERS),
    tests: files.map(([path, text]) => `${path}:\n\n${shortened(text)}`).join('\n\n'),
    survivors: survivors.map((change) => `- ${change}`).join('\n') || 'None was found.',
  });
}
