import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import fc from 'fast-check';
import { afterAll } from 'vitest';
import { packagePath, removeTree } from '../host/index.js';

const home = mkdtempSync(join(tmpdir(), 'vulntrial-test-'));
process.env.VULNTRIAL_TEST_HOME = home;
process.env.VULNTRIAL_CACHE = join(home, 'cache');
process.env.VULNTRIAL_TEST_TOOLS ??= packagePath('.test-tools');
process.env.PATH = [join(process.env.VULNTRIAL_TEST_TOOLS, 'bin'), process.env.PATH].join(delimiter);
// Guests run under software emulation, which every machine has and which gives them a steady clock.
process.env.VULNTRIAL_KVM = '0';
// No test may reach a hosted model with the developer's own keys.
const PROVIDER_VARIABLE = /_API_KEY$|_BASE_URL$|^AWS_|^AZURE_/;
for (const name of Object.keys(process.env)) if (PROVIDER_VARIABLE.test(name)) delete process.env[name];
fc.configureGlobal({ seed: 20_260_101 });

afterAll(() => removeTree(home));
