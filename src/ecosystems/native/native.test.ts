import { conformance } from '../testing/conformance.js';
import { native } from './native.js';

conformance(native, {
  files: {
    Makefile: 'test_sign: sign.c test_sign.c\n\tcc -o $@ $^\ncheck: test_sign\n\t./test_sign\n',
    'sign.c': 'int sign(int n) {\n  if (n < 0)\n    return -1;\n  return 1;\n}\n',
    'test_sign.c': 'int sign(int);\nint main(void) { return sign(-1) + sign(1) + sign(2) - 1; }\n',
  },
  span: { name: 'sign', file: 'sign.c', startLine: 1, endLine: 5 },
  testFile: 'test_sign.c',
  tests: {},
});
