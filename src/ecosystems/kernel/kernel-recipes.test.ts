import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findProgram, packagePath } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { ecosystemOf, ecosystemOfTree } from '../ecosystems.js';
import { readKconfig } from './kconfig.js';
import { isPlainPlan, kernelRecipe } from './kernel-recipes.js';
import { obstacleOf } from './obstacles.js';
import { optionSolver } from './solve-options.js';

const TREE = {
  Kconfig: 'mainmenu "Linux"\nsource "arch/$(SRCARCH)/Kconfig"\nsource "net/Kconfig"\nsource "lib/Kconfig"\n',
  'arch/x86/Kconfig': 'config X86\n\tdef_bool y\n\tselect HAVE_FILTERS\n',
  'arch/arm/Kconfig': 'config ARM\n\tdef_bool y\n\tselect HAVE_BANKS\n',
  'net/Kconfig': `menuconfig NET
	bool "Networking"
	help
	  Say Y, for this text
	  depends on nothing.

if NET
config INET
	bool "TCP/IP" # depends on BROKEN
menu "Filters"
	depends on INET && \\
		HAVE_FILTERS
config FILTER
	tristate "Filter"
	select PACKING
config FILTER_STATS
	bool "Counts" if EXPERT
	depends on FILTER && $(cc-option,-a -b)
endmenu
config BANKED
	tristate "Banked"
	depends on HAVE_BANKS
config BRIDGE
	tristate "Bridge"
	depends on (ARM || COMPILE_TEST || INET) && (FILTER || FILTER=n)
endif
`,
  'lib/Kconfig': `config HAVE_FILTERS
	bool
config HAVE_BANKS
	bool
config COMPILE_TEST
	bool "Compile"
config PACKING
	tristate
config PACKING_KUNIT_TEST
	tristate "Tests"
	depends on KUNIT
`,
  Kbuild: 'obj-y += lib/\nobj-$(CONFIG_NET) += net/\n',
  'lib/Makefile':
    'lib-y := text.o\nobj-$(CONFIG_COMPILE_TEST) += packing/\nobj-$(CONFIG_NET) += packing/\nobj-$(CONFIG_PACKING) += packing/\nobj-$(CONFIG_PACKING_KUNIT_TEST) += pack_kunit.o\n',
  'lib/packing/Makefile': 'obj-$(CONFIG_PACKING) += pack.o\n',
  'net/Makefile': `obj-$(CONFIG_FILTER) += filter.o
filter-y := match.o \\
\trules/parse.o
filter-$(CONFIG_FILTER_STATS) += stats.o
obj-$(CONFIG_BANKED) += banked.o
ifneq ($(CONFIG_BRIDGE),)
obj-y += ports.o
else
obj-y += no_ports.o
endif
`,
};

function recipeFor(audited: string, fixed: Record<string, string> = {}, old: Record<string, string> = {}) {
  const files = { ...TREE, [audited]: 'int f;\n', ...fixed };
  const tests = Object.keys(fixed).filter((path) => path !== audited && !(path in old));
  const read = (path: string) => files[path] ?? '';
  const before = (path: string) => old[path] ?? read(path);
  return kernelRecipe({
    paths: Object.keys(files),
    read,
    before,
    audited: [audited],
    changed: [],
    tests,
    inputs: [],
  });
}

const optionsOf = ({ setup }: { setup?: string }) => setup.match(/(?<=CONFIG_)\w+/g)?.join(' ') ?? '';

test.each([
  ['lib/text.c', ''],
  ['lib/packing/pack.c', 'PACKING'],
  ['net/match.c', 'FILTER INET NET'],
  ['net/rules/parse.c', 'FILTER INET NET'],
  ['net/stats.c', 'FILTER FILTER_STATS INET NET'],
  ['net/ports.c', 'BRIDGE INET NET'],
  ['net/no_ports.c', 'NET'],
  ['net/private.h', 'NET'],
  ['net/banked.c', ''],
])('%s is built with: %s', (path, options) => {
  expect(optionsOf(recipeFor(path))).toBe(options);
});

test('only the #if around a changed line adds options', () => {
  const text = (line: string) =>
    `#ifdef CONFIG_BRIDGE\nint a;\n#endif\n#if IS_ENABLED(CONFIG_INET) /* why */\n#ifndef CONFIG_FILTER\n${line}\n#endif\n#endif\n`;
  const recipe = recipeFor('lib/text.c', { 'lib/text.c': text('long b;') }, { 'lib/text.c': text('int b;') });
  expect(optionsOf(recipe)).toBe('INET NET');
});

test('a solution makes its expression true, and one is found whenever options only have to be on', () => {
  const names = ['A', 'B', 'C', 'D'];
  const kconfig = readKconfig(() => names.map((name) => `config ${name}\n\tbool "${name}"\n`).join(''));
  const { expression } = fc.letrec<{ expression: string }>((tie) => ({
    expression: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(...names, 'ABSENT'),
      fc
        .tuple(tie('expression'), fc.constantFrom('&&', '||'), tie('expression'))
        .map((parts) => parts.join(' ')),
      tie('expression').map((inner) => `(${inner})`),
    ),
  }));
  const holds = (text: string, on: string[]) =>
    new Function(`return ${text.replace(/\w+/g, (name) => String(on.includes(name)))}`)();
  fc.assert(
    fc.property(expression, (text) => {
      const solution = optionSolver(kconfig, new Set())(text);
      expect(solution ? holds(text, solution) : !holds(text, names)).toBe(true);
    }),
  );
});

test("the commit's selftests and KUnit suites run, with what they need", () => {
  const folder = 'tools/testing/selftests/pack';
  const beside = {
    [`${folder}/config`]: '',
    [`${folder}/lib.sh`]: '',
    [`${folder}/send.c`]: 'int main() {}',
  };
  const recipe = recipeFor(
    'lib/packing/pack.c',
    {
      ...beside,
      [`${folder}/edge.c`]: 'TEST_HARNESS_MAIN',
      [`${folder}/shared.c`]: 'int shared;',
      [`${folder}/flow.sh`]: '#!/bin/bash\n. ./lib.sh\n./send',
      'lib/pack_kunit.c': 'static struct kunit_suite suite = {\n\t.name = "pack-edges",\n};',
    },
    beside,
  );
  expect(recipe).toMatchObject({
    setup: `kernel configure ${folder}/config CONFIG_PACKING=y CONFIG_PACKING_KUNIT_TEST=y`,
    build: `kernel build ${['edge.c', 'flow.sh', 'lib.sh', 'send.c'].map((name) => `${folder}/${name}`).join(' ')}`,
    runs: [`kernel run ${folder}/edge`, `kernel run ${folder}/flow.sh`, 'kernel kunit pack-edges'],
  });
});

test('only the kernel of a Linux tree is run in a guest', async () => {
  const treeOf = (...paths: string[]) => ecosystemOfTree(async (path) => paths.includes(path));
  const linux = await treeOf('init/main.c', 'kernel/fork.c');
  expect(await treeOf('Kbuild', 'Kconfig', 'init/main.c')).toBeUndefined();
  const names = [ecosystemOf('fs/a.c', linux), ecosystemOf('tools/perf/a.c', linux), ecosystemOf('fs/a.c')];
  expect(names.map(({ name }) => name)).toEqual(['kernel', 'native', 'native']);
});

test.each([
  ['arch/s390/mm/a.c', '', 'a guest of the s390 architecture'],
  ['arch/x86/mm/a.c', 'outb(1, 2);', undefined],
  ['drivers/net/a.c', 'static struct pci_driver a;', 'the hardware that this driver is for'],
  ['drivers/tty/a.c', 'read_buffer(a);', undefined],
])('what a guest lacks for %s', (path, text, obstacle) => {
  expect(obstacleOf(path, text)).toBe(obstacle);
});

test('a plan that could run its own code in the build does not fill the shared cache', () => {
  const plain = { setup: 'kernel configure CONFIG_NET=y CONFIG_HZ=100', build: 'kernel build poc/driver.c' };
  expect(isPlainPlan(plain, ['poc/driver.c'])).toBe(true);
  expect(isPlainPlan(plain, ['poc/driver.c', 'lib/Kbuild'])).toBe(false);
  for (const setup of [
    'CONFIG_NET=y; id',
    'CONFIG_NET=y\nid',
    'poc/fragment',
    'CONFIG_LOCALVERSION=`id`',
    'CC=poc/cc',
  ])
    expect(isPlainPlan({ ...plain, setup: `kernel configure ${setup}` }, [])).toBe(false);
  expect(isPlainPlan({ ...plain, build: 'kernel build $(id)' }, [])).toBe(false);
});

test.each([
  ['6.1', { clang: '14.0.6', gcc: '12' }, 'clang'],
  ['6.1', { clang: '11.0.1', 'clang-15': '15.0.6' }, 'clang-15'],
  ['6.1', { gcc: '12' }, 'Linux 6.1 needs clang 14 or later'],
  ['4.14', { clang: '14.0.6', gcc: '12', 'gcc-6': '6.3.0', 'gcc-7': '7' }, 'gcc-7'],
  ['4.14', { clang: '14.0.6', gcc: '12' }, 'Linux 4.14 needs gcc 5 to 7'],
  ['3.10', { gcc: '4.8' }, 'Linux 3.10 has no KASAN'],
])('the compiler for Linux %s among %j', (release, versions, answer) => {
  const [major, minor] = release.split('.');
  const scripts = Object.entries(versions).map(([name, version]) => [name, `#!/bin/sh\necho ${version}\n`]);
  const tools = ['sed', 'head', 'cut', 'seq', 'sh'].map((name) => [
    name,
    `#!/bin/sh\nexec ${findProgram(name)} "$@"\n`,
  ]);
  const bin = scratch(Object.fromEntries([...scripts, ...tools]));
  for (const [name] of [...scripts, ...tools]) chmodSync(join(bin, name), 0o755);
  const cwd = scratch({ Makefile: `VERSION = ${major}\nPATCHLEVEL = ${minor}\n` });
  const script = packagePath('assets/ecosystems/kernel/choose-compiler.sh');
  const { stdout, stderr } = spawnSync('/bin/sh', [script], { cwd, env: { PATH: bin }, encoding: 'utf8' });
  expect(stdout.trim() || stderr.slice('error: '.length, 'error: '.length + answer.length)).toBe(answer);
});
