import { conformance } from '../testing/conformance.js';
import { python } from './python.js';

conformance(python, {
  files: {
    'setup.py': 'from setuptools import setup\n\nsetup(name="sign", py_modules=["sign"])\n',
    'sign.py': 'def sign(n):\n    if n < 0:\n        return -1\n    return 1\n',
    'test_sign.py': 'from sign import sign\n\nfor n in (-1, 1, 2):\n    sign(n)\n',
  },
  span: { name: 'sign', file: 'sign.py', startLine: 1, endLine: 4 },
  testFile: 'test_sign.py',
  tests: {
    pytest: { id: 'test_sign.py::TestSign::test_zero[a::b]', heading: '    def test_zero(self, n):' },
    unittest: { id: 'test_sign.py::TestSign::test_zero', heading: '    def test_zero(self):' },
    django: { id: 'app/tests.py::TestSign::test_zero', heading: '    def test_zero(self):' },
  },
});
