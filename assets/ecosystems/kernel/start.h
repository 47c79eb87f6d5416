/* Built into the kernel. It marks the driver's start in the log, and forgets what ran before it. */
#include <linux/init.h>
#include <linux/kernel.h>
#include <linux/moduleparam.h>
#include <linux/string.h>

#ifdef __clang__
#define VULNTRIAL_COUNTERS(edge) __##edge##___llvm_prf_cnts
#else
#define VULNTRIAL_COUNTERS(edge) __##edge##_vulntrial_counters
#endif
extern char VULNTRIAL_COUNTERS(start)[] __weak, VULNTRIAL_COUNTERS(stop)[] __weak;

#ifndef __clang__
/* gcc's counters announce themselves to a runtime, and the guest needs none. */
void __weak __gcov_init(void *info) {}
void __weak __gcov_exit(void) {}
void __weak __gcov_merge_add(void *counters, unsigned int count) {}
#endif

static int vulntrial_start(const char *value, const struct kernel_param *parameter)
{
	printk(KERN_EMERG "vulntrial: the driver starts\n");
	/* KASAN would report the checked memset, which crosses the padding between gcc's counters. */
	__memset(VULNTRIAL_COUNTERS(start), 0, VULNTRIAL_COUNTERS(stop) - VULNTRIAL_COUNTERS(start));
	return 0;
}

/* Before it starts a program, init writes to /sys/module/vulntrial/parameters/start. */
static const struct kernel_param_ops vulntrial_start_ops = { .set = vulntrial_start };
#undef MODULE_PARAM_PREFIX
#define MODULE_PARAM_PREFIX "vulntrial."
module_param_cb(start, &vulntrial_start_ops, NULL, 0200);

/* KUnit runs after the last initcall, and before init. */
static int __init vulntrial_start_kunit(void)
{
	return strstr(saved_command_line, "vulntrial.kunit") ? vulntrial_start(NULL, NULL) : 0;
}
late_initcall_sync(vulntrial_start_kunit);
