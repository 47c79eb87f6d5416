import { TASK_ROOT } from '../sandbox-paths.js';
import type { TaskLayout } from '../task-layout.js';

const COMMON_PACKAGES = [
  'testing testing/internal/testdeps net/http/httptest net/http/httputil net/http/pprof net/mail expvar',
  'encoding/json encoding/xml encoding/gob encoding/csv database/sql html/template log/slog go/format',
  'os/exec os/user archive/tar archive/zip',
].join(' ');

export const goLayout: TaskLayout = {
  homes: {
    GOPATH: `${TASK_ROOT}/.go`,
    GOCACHE: `${TASK_ROOT}/.go/cache`,
    GOFLAGS: '-buildvcs=false -modcacherw',
    GOTOOLCHAIN: 'local',
  },
  testVariables: { GOPROXY: 'off' },
  kept: ['.go'],
  packageFolders: ['.go'],
  headStart: {
    folder: '.go/cache',
    script: `go build ${COMMON_PACKAGES}`,
    // A small module uses little of the library.
    isWanted: ({ paths }) =>
      paths.includes('go.sum') && paths.filter((path) => path.endsWith('.go')).length > 50,
  },
};
