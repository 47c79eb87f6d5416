import {
  type Chapter,
  folderNames,
  type Page,
  type RunSource,
  trialCounts,
  trialDetails,
  trialsPage,
} from '../../document/index.js';
import { counted } from '../../host/index.js';
import type { LocateResult } from '../index.js';
import { breakdownBlocks, type Cutoffs } from './breakdowns.js';
import { difficultyBlocks } from './difficulty.js';
import { failureBlocks } from './failures.js';
import { leaderboardBlocks } from './leaderboard.js';
import { lacksRepositories, locateBoards } from './locate-board.js';
import type { Published } from './published.js';
import { taskBlocks } from './tasks.js';
import { locateTrialView } from './trial-view.js';

export interface LocateReportOptions {
  published?: Published;
  cutoffs?: Cutoffs;
}

export function locateChapters(
  sources: RunSource<LocateResult>[],
  { published, cutoffs }: LocateReportOptions,
): Chapter[] {
  return locateBoards(sources).map((board) => {
    const { id, title, entries, tasks, facts, protocol } = board;
    const projects = new Set([...facts.values()].map(({ project }) => project)).size;
    const analyses: Page[] = [
      { id: 'breakdowns', title: 'Breakdowns', blocks: () => breakdownBlocks(board, cutoffs) },
      { id: 'failures', title: 'Failures', blocks: () => failureBlocks(board) },
      { id: 'difficulty', title: 'Difficulty', blocks: () => difficultyBlocks(board) },
      { id: 'tasks', title: 'Tasks', blocks: () => taskBlocks(board) },
    ];
    return {
      id,
      title,
      context: [
        counted(tasks.size, 'task'),
        ...(facts.size === tasks.size && !lacksRepositories(board)
          ? [counted(projects, 'repository', 'repositories')]
          : []),
        trialCounts(entries),
        `protocol ${protocol}`,
        ...(sources.length > 1 ? [folderNames(entries)] : []),
      ],
      pages: [
        { id: 'leaderboard', title: 'Leaderboard', blocks: () => leaderboardBlocks(board, published) },
        ...analyses.filter((page) => facts.size > 0 || page.id === 'failures'),
        trialsPage(entries, locateTrialView),
      ],
      details: trialDetails(id, entries, locateTrialView),
    };
  });
}
