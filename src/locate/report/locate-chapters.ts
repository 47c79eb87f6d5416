import { boardChapter, type Chapter, type Page, type RunSource } from '../../document/index.js';
import { counted } from '../../host/index.js';
import { asksForFunctions } from '../functions/protocol.js';
import { chapterInTermsOf, viewInTermsOf } from '../functions/wording.js';
import type { LocateResult } from '../index.js';
import { breakdownBlocks, type Cutoffs } from './breakdowns.js';
import { difficultyBlocks } from './difficulty.js';
import { failureBlocks } from './failures.js';
import { leaderboardBlocks } from './leaderboard.js';
import { lacksRepositories, locateBoards } from './locate-board.js';
import { memoryPageBlocks } from './memory.js';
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
    const { tasks, facts } = board;
    const projects = new Set([...facts.values()].map(({ project }) => project)).size;
    const analyses: Page[] = [
      { id: 'breakdowns', title: 'Breakdowns', blocks: () => breakdownBlocks(board, cutoffs) },
      { id: 'failures', title: 'Failures', blocks: () => failureBlocks(board) },
      { id: 'difficulty', title: 'Difficulty', blocks: () => difficultyBlocks(board) },
      { id: 'tasks', title: 'Tasks', blocks: () => taskBlocks(board) },
    ];
    const memory: Page = { id: 'memory', title: 'Memory', blocks: () => memoryPageBlocks(board) };
    const knowsProjects = facts.size === tasks.size && !lacksRepositories(board);
    // Published scores are of files, and stand beside no score of functions.
    const beside = asksForFunctions(board.protocol) ? undefined : published;
    const chapter = boardChapter(board, {
      context: [
        counted(tasks.size, 'task'),
        ...(knowsProjects ? [counted(projects, 'repository', 'repositories')] : []),
      ],
      pages: [
        { id: 'leaderboard', title: 'Leaderboard', blocks: () => leaderboardBlocks(board, beside) },
        ...(board.entries.some(({ summary }) => summary.closed_book) ? [memory] : []),
        ...analyses.filter((page) => facts.size > 0 || page.id === 'failures'),
      ],
      view: viewInTermsOf(board.protocol, locateTrialView),
      namesFolders: sources.length > 1,
    });
    return chapterInTermsOf(board.protocol, chapter);
  });
}
