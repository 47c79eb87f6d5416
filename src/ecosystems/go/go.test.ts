import { conformance } from '../testing/conformance.js';
import { go } from './go.js';

conformance(go, {
  files: {
    'go.mod': 'module sign\n',
    'sign.go': 'package sign\nfunc Sign(n int) int {\n\tif n < 0 {\n\t\treturn -1\n\t}\n\treturn 1\n}\n',
    'sign_test.go':
      'package sign\nimport "testing"\nfunc TestSign(t *testing.T) { Sign(-1); Sign(1); Sign(2) }\n',
  },
  span: { name: 'Sign', file: 'sign.go', startLine: 2, endLine: 7 },
  testFile: 'sign_test.go',
  tests: { go: { id: 'sign::TestSign/zero', heading: 'func TestSign(t *testing.T) {' } },
});
