import { TASK_ROOT } from '../sandbox-paths.js';
import type { TaskLayout } from '../task-layout.js';

const COMMON_PACKAGES = [
  'testing testing/internal/testdeps net/http/httptest net/http/httputil net/http/pprof net/mail expvar',
  'encoding/json encoding/xml encoding/gob encoding/csv database/sql html/template log/slog go/format',
  'os/exec os/user archive/tar archive/zip',
].join(' ');

/**
 * Without inlining and debug data, compiling takes a third less time. `-e` shows every error at once.
 * Go's cache serves only a build with the same flags.
 */
export const QUICK_BUILD = "'-gcflags=all=-l -e -dwarf=false'";
/** Where set-up may leave settings for every later go command, the agent's too. */
export const GO_SETTINGS = `${TASK_ROOT}/.go/env`;

export const goLayout: TaskLayout = {
  homes: {
    GOPATH: `${TASK_ROOT}/.go`,
    GOCACHE: `${TASK_ROOT}/.go/cache`,
    GOFLAGS: '-buildvcs=false -modcacherw',
    GOTOOLCHAIN: 'local',
  },
  testVariables: { GOPROXY: 'off', GOFLAGS: '', GOENV: GO_SETTINGS },
  kept: ['.go'],
  datedCache: '.go/cache',
  packageFolders: ['.go'],
  headStart: {
    folder: '.go/cache',
    script: (setup) =>
      `GOGC=400 go build ${setup.includes(QUICK_BUILD) ? QUICK_BUILD : ''} ${COMMON_PACKAGES}`,
    // A small module uses little of the library.
    isWanted: ({ paths }) =>
      paths.includes('go.sum') && paths.filter((path) => path.endsWith('.go')).length > 50,
  },
};
