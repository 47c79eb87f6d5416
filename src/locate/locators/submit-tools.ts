import { posix } from 'node:path';
import { z } from 'zod';
import { defineTool, type Tool } from '../../agents/index.js';
import { submitFunctionsTool } from '../functions/submit-functions.js';
import { type Protocol, REPO_ROOT } from '../settings.js';
import type { TrialTexts } from '../tool-texts.js';
import { type Answer, answerWith } from './locator.js';

/** The two ways to end a trial. */
export function submitTools(protocol: Protocol, texts: TrialTexts, submit: (answer: Answer) => void): Tool[] {
  const done = { text: 'Submitted.', ends: true };
  // Small models often give a lone path without its list. A list inside a string is no path.
  const isPath = (value: unknown): boolean =>
    typeof value === 'string' && (protocol === 'upstream' || !/^\s*\[\s*["'\]]/.test(value));
  const paths = z.preprocess((value) => (isPath(value) ? [value] : value), z.array(z.string()));
  const submitFunctions =
    texts.functions &&
    submitFunctionsTool(texts.functions, (named) =>
      submit(answerWith(named.map((one) => ({ ...one, path: submittedPath(one.path) })))),
    );
  return [
    submitFunctions ??
      defineTool({
        name: 'submit_vulnerable_files',
        description: texts.submit_vulnerable_files,
        schema: z.object({ ranked_files: paths.describe(texts.ranked_files) }),
        run({ ranked_files: given }) {
          // Upstream compares paths as they were typed, and takes even an empty list as a report.
          const named =
            protocol === 'upstream' ? given : given.filter((path) => path.trim()).map(submittedPath);
          const files = [...new Set(named)].map((path) => ({ path }));
          submit(protocol === 'upstream' ? { type: 'files', files } : answerWith(files));
          return done;
        },
      }),
    defineTool({
      name: 'submit_no_vulnerability_found',
      description: texts.submit_no_vulnerability_found,
      schema: z.object({}),
      run() {
        submit(answerWith([]));
        return done;
      },
    }),
  ];
}

/** `./src/a.js` and `/workspace/repo/src/a.js` both mean `src/a.js`. */
function submittedPath(given: string): string {
  const path = posix.normalize(given.trim());
  return path.startsWith(`${REPO_ROOT}/`) ? path.slice(REPO_ROOT.length + 1) : path;
}
