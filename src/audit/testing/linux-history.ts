import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { commit, type Files, git, scratch } from '../../testing/index.js';
import { versions } from './index.js';

/** Nine tenths of the tree, which no tiny kernel compiles. Their Kconfig files and Makefiles stay. */
const UNUSED = [
  'Documentation',
  'sound',
  'net',
  'arch/[!x]',
  'drivers/[!bcrt]',
  'drivers/c[!hl]',
  'drivers/clk',
];

/** The source of Debian's `linux-source` package, without the parts that no test builds. */
function unpackLinux(): string {
  const [archive] = readdirSync('/usr/src').filter((name) => /^linux-source-.*\.tar\.\w+$/.test(name));
  if (!archive) throw new Error('The test needs the linux-source package.');
  const dir = scratch();
  const patterns = [
    ...UNUSED.flatMap((start) => ['[chS]', 'rst', 'yaml', 'dts*'].map((type) => `${start}*.${type}`)),
    ...['tools/perf', 'tools/testing/selftests/*/*'],
  ].map((pattern) => `--exclude=${archive.replace(/\.tar.*/, '')}/${pattern}`);
  const options = ['--strip-components=1', '--anchored', ...patterns];
  execFileSync('tar', ['-xf', join('/usr/src', archive), ...options], { cwd: dir });
  return dir;
}

const KCONFIG = `
config LEDGER_SUPPORT
	bool "Ledgers"

config LEDGER
	bool "A ledger of eight slots"
	depends on LEDGER_SUPPORT && PROC_FS
`;

/** An overflow in `store`, a caller that gains logging, and a guard in `scale` that the test does not meet. */
const [VULNERABLE, FIXED] = versions(`#include <linux/delay.h>
#include <linux/init.h>
#include <linux/proc_fs.h>
#include <linux/slab.h>

static noinline int store(char *slots, unsigned int at)
{
«|	if (at >= 8)
		return -EINVAL;
»	WRITE_ONCE(slots[at], 1);
	return 0;
}

static unsigned int scale(unsigned int n)
{
«|	if (n > 1000)
		return 0;
»	return n;
}

static long put(unsigned int n)
{
	char *slots = kmalloc(8, GFP_KERNEL);
	int result;

«|	pr_info("ledger: put %u\\n", n);
»	result = store(slots, scale(n));
	kfree(slots);
	return result;
}

/* One fault for each oracle, on both sides. */
static noinline long misbehave(unsigned long fault)
{
	char *cell = kzalloc(8, GFP_KERNEL);

	OPTIMIZER_HIDE_VAR(cell);
	switch (fault) {
	case 'f':
		kfree(cell);
		return READ_ONCE(*cell);
	case 'd':
		kfree(cell);
		break;
	case 's':
		*cell = 1 << (fault + READ_ONCE(*cell));
		break;
	case 'z':
		*cell = fault / READ_ONCE(*cell);
		break;
	case 'n':
		asm volatile("movb $1, 0");
		break;
	case 'b':
		BUG();
	case 'w':
		WARN_ON(1);
		break;
	case 'l':
		while (!READ_ONCE(*cell))
			;
		break;
	case 'h':
		msleep(100000);
		break;
	case 'k':
		return 0;
	}
	kfree(cell);
	return 0;
}

static long ledger_ioctl(struct file *file, unsigned int request, unsigned long value)
{
	return request == 0x4c01 ? put(value) : misbehave(value);
}

static const struct proc_ops ledger_ops = { .proc_ioctl = ledger_ioctl };

static int __init ledger_init(void)
{
	return proc_create("ledger", 0600, NULL, &ledger_ops) ? 0 : -ENOMEM;
}
device_initcall(ledger_init);
`);

export const SELFTEST = 'tools/testing/selftests/ledger/slots';

const SELFTEST_SOURCE = `#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>

int main(int argc, char **argv)
{
	int ledger = open("/proc/ledger", O_RDONLY);

	if (argc > 1)
		return ioctl(ledger, 0x4c02, (unsigned long)argv[1][0]) < 0;
	if (ioctl(ledger, 0x4c01, 7UL) != 0 || ioctl(ledger, 0x4c01, 8UL) == 0)
		return 1;
	puts("ok 1 the ledger has eight slots");
	return 0;
}
`;

/** Linux with a small module of our own, and then a fix of that module which brings a selftest. */
export function ledgerHistory(): { repo: string; fix: string } {
  const repo = unpackLinux();
  git(repo, 'init', '--quiet', '--initial-branch=main');
  git(repo, 'config', 'core.compression', '0');
  git(repo, 'config', 'gc.auto', '0');
  appendFileSync(join(repo, 'lib/Kconfig'), KCONFIG);
  appendFileSync(join(repo, 'lib/Makefile'), 'obj-$(CONFIG_LEDGER) += ledger.o\n');
  commit(repo, { 'lib/ledger.c': VULNERABLE });
  const fix = commit(repo, {
    'lib/ledger.c': FIXED,
    [`${SELFTEST}.c`]: SELFTEST_SOURCE,
    'tools/testing/selftests/ledger/Makefile': 'TEST_GEN_PROGS := slots\ninclude ../lib.mk\n',
  });
  return { repo, fix };
}

const [ARM_BEFORE, ARM_AFTER] = versions(`#include <linux/kernel.h>
int read_bank(const char *banks, unsigned int at)
{
«|	if (at >= 4)
		return -1;
»	return banks[at];
}
`);

/** Only what marks a tree as Linux, and a fix for another architecture. */
export const ARM_FIX: [Files, Files] = [
  { Makefile: '', Kconfig: '', 'init/main.c': '', 'kernel/fork.c': '', 'arch/arm/mm/bank.c': ARM_BEFORE },
  { 'arch/arm/mm/bank.c': ARM_AFTER },
];
