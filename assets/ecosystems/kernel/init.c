/* The guest's first process. It runs the command in /command, logs how that ended, and stops the guest. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <libgen.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#define KMEMLEAK "/sys/kernel/debug/kmemleak"

static int put(const char *path, const char *text)
{
	int file = open(path, O_WRONLY), written = write(file, text, strlen(text));
	close(file);
	return written > 0;
}

static void mount_at(const char *type, const char *path)
{
	mkdir(path, 0755);
	mount(type, path, type, 0, NULL);
}

/* The guest has no network device. A kernel with networking still has its own loopback. */
static void raise_loopback(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int handle = socket(AF_INET, SOCK_DGRAM, 0);
	ioctl(handle, SIOCSIFFLAGS, &request);
	close(handle);
}

/* kmemleak reports an object once it is five seconds old and has stayed the same between two scans. */
static void scan_for_leaks(void)
{
	sleep(6);
	for (int scan = 0; scan < 3; scan++)
		put(KMEMLEAK, "scan");
}

static void log_leaks(void)
{
	char line[512] = "<0>";
	FILE *leaks = fopen(KMEMLEAK, "r");
	while (leaks && fgets(line + 3, sizeof line - 3, leaks))
		put("/dev/kmsg", line);
}

/* The driver has the second serial port to itself, so its output never mixes with the kernel's. */
static int open_output(void)
{
	struct termios mode;
	int port = open("/dev/ttyS1", O_WRONLY | O_NOCTTY);
	tcgetattr(port, &mode);
	cfmakeraw(&mode);
	tcsetattr(port, TCSANOW, &mode);
	return port;
}

/* A selftest expects to start in its own folder. Gives the path by which the program is found from there. */
static char *enter_folder_of(char *program)
{
	char *whole = strchr(program, '/') ? realpath(program, NULL) : NULL;
	if (!whole)
		return program;
	chdir(dirname(strdup(whole)));
	return whole;
}

static int run(char **command)
{
	int status, output = open_output();
	pid_t driver = fork();
	if (driver == 0) {
		dup2(open("/dev/null", O_RDONLY), 0);
		dup2(output, 1);
		dup2(output, 2);
		char *program = enter_folder_of(command[0]);
		if (put("/sys/module/vulntrial/parameters/start", "1"))
			execvp(program, command);
		perror(command[0]);
		_exit(127);
	}
	while (wait(&status) != driver)
		;
	tcdrain(output);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(void)
{
	static char words[1 << 16], *command[1 << 10];
	char ending[64];
	int count = 0, size = read(open("/command", O_RDONLY | O_CLOEXEC), words, sizeof words - 1);
	for (int at = 0; at < size && count < (1 << 10) - 1; at += strlen(words + at) + 1)
		command[count++] = words + at;

	mount_at("devtmpfs", "/dev");
	mount_at("proc", "/proc");
	mount_at("sysfs", "/sys");
	mount_at("debugfs", "/sys/kernel/debug");
	mkdir("/tmp", 01777);
	raise_loopback();
	setenv("PATH", "/src:/bin", 1);
	chdir("/src");

	int finds_leaks = getenv("LEAKS") != NULL;
	if (finds_leaks && !put(KMEMLEAK, "scan=off"))
		put("/dev/kmsg", "<0>vulntrial: no observation: kmemleak has turned itself off\n");
	if (finds_leaks && count > 0) {
		scan_for_leaks();
		put(KMEMLEAK, "clear");
	}
	int status = count > 0 ? run(command) : 0;
	/* What the driver closed is freed a moment later, and a fault may come only then. */
	sleep(1);
	if (finds_leaks) {
		scan_for_leaks();
		log_leaks();
	}
	snprintf(ending, sizeof ending, "<0>vulntrial: the driver ended with %d\n", status);
	put("/dev/kmsg", ending);
	return reboot(RB_AUTOBOOT);
}
