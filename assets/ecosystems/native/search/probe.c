/* Linked into a program with --wrap=main, this makes it a fork server that reports coverage, comparisons
   and faults. It serves only the search: no program that gives evidence holds it. */
#define _GNU_SOURCE
#include <execinfo.h>
#include <fcntl.h>
#include <sanitizer/asan_interface.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "channel.h"

#define MAX_MODULES 4096
#define MAX_FUNCTIONS (1 << 18)
#define MAX_SPANS 4096
#define SITE_FRAMES 3
/* ASan's `backtrace`, `fault_here` and its hook. */
#define OWN_FRAMES 3
/* How far a function's code may go on after its last edge begins. */
#define LAST_BLOCK_BYTES 4096
#define MAX_OUTPUT_BYTES (16 << 20)
#define RUNS_OF_A_FUZZ_TARGET 200

int __real_main(int argc, char **argv, char **environment);
/* Defined by target-main.c, whose `main` can run many times in one process. */
extern int vulntrial_main_repeats __attribute__((weak));

static struct channel *channel;
static int tracing;

/* The compiler's tables. Each program or library has one counter for each edge, and that edge's address. */

struct address {
  uintptr_t pc;
  uintptr_t begins_function;
};

static struct module {
  uint8_t *counters;
  size_t count;
  const struct address *addresses;
} modules[MAX_MODULES];
static int module_count;

void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end) {
  if (module_count > 0 && modules[module_count - 1].counters == start) return;
  if (module_count < MAX_MODULES) modules[module_count++] = (struct module){start, end - start, NULL};
}

void __sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *end) {
  if (module_count > 0) modules[module_count - 1].addresses = (const struct address *)start;
}

/* Where the fix is. */

static struct span {
  char file[512];
  int first, last, zone, function;
} spans[MAX_SPANS];
static int span_count;

static struct function {
  uintptr_t start, end;
  const struct edge *entry;
} functions[MAX_FUNCTIONS];
static int function_count;
static uintptr_t changed_start = UINTPTR_MAX, changed_end;

static void read_spans(const char *path) {
  FILE *file = fopen(path, "r");
  for (struct span *span = spans; file && span_count < MAX_SPANS; span++, span_count++) {
    int fields = fscanf(file, "%d %d %d %d %511[^\n]", &span->zone, &span->function, &span->first, &span->last, span->file);
    if (fields != 5) break;
  }
}

static struct edge locate(uintptr_t pc) {
  char text[4096] = "", path[4096];
  /* The symbolizer takes a return address, and steps back from it. */
  __sanitizer_symbolize_pc((void *)(pc + 4), "%l\t%s\t%f", text, sizeof text);
  char *rest = text;
  int line = atoi(strsep(&rest, "\t"));
  char *file = strsep(&rest, "\t");
  struct edge edge = {hash_bytes(1, rest, rest ? strlen(rest) : 0), ELSEWHERE, 0};
  if (!file || !realpath(file, path)) return edge;
  for (const struct span *span = spans; span < spans + span_count; span++) {
    if (strcmp(span->file, path) != 0) continue;
    if (edge.zone == ELSEWHERE) edge.zone = CHANGED_FILE;
    if (span->first <= line && line <= span->last && span->zone > edge.zone)
      edge = (struct edge){edge.name, span->zone, span->function % 64};
  }
  return edge;
}

static int by_start(const void *a, const void *b) {
  uintptr_t left = ((const struct function *)a)->start, right = ((const struct function *)b)->start;
  return (left > right) - (left < right);
}

/* Naming an address is slow, so only functions are named, and the edges of the changed ones. */
static void map_edges(const char *cache_path) {
  for (int index = 0; index < module_count; index++) channel->edge_count += modules[index].count;
  if (channel->edge_count > MAX_EDGES) _exit(1);
  size_t bytes = channel->edge_count * sizeof(struct edge);
  int cache = open(cache_path, O_RDWR | O_CREAT, 0600);
  int cached = read(cache, channel->edges, bytes) == (ssize_t)bytes;

  struct edge *edge = channel->edges;
  struct function *function = NULL;
  for (const struct module *module = modules; module < modules + module_count; module++) {
    for (size_t index = 0; index < module->count; index++, edge++) {
      struct address address = module->addresses[index];
      int begins = address.begins_function && function_count < MAX_FUNCTIONS;
      if (begins) *(function = &functions[function_count++]) = (struct function){address.pc, 0, edge};
      if (address.pc + LAST_BLOCK_BYTES > function->end) function->end = address.pc + LAST_BLOCK_BYTES;
      if (!cached) *edge = begins || function->entry->zone >= CHANGED_FUNCTION ? locate(address.pc) : *function->entry;
      if (function->entry->zone < CHANGED_FUNCTION) continue;
      if (function->start < changed_start) changed_start = function->start;
      if (function->end > changed_end) changed_end = function->end;
    }
  }
  if (!cached && pwrite(cache, channel->edges, bytes, 0) < 0) unlink(cache_path);
  close(cache);
  qsort(functions, function_count, sizeof *functions, by_start);
}

/* The entry of the project's function that holds this address, if one does. */
static const struct edge *function_at(uintptr_t pc) {
  int low = 0, high = function_count;
  while (low < high) {
    int middle = (low + high) / 2;
    if (functions[middle].start <= pc) low = middle + 1;
    else high = middle;
  }
  return low > 0 && pc < functions[low - 1].end ? functions[low - 1].entry : NULL;
}

/* Comparisons. */

static uint32_t seen[1 << 16];

static void compared(void *caller, int is_integer, const void *a, const void *b, size_t size) {
  uintptr_t pc = (uintptr_t)caller;
  const struct edge *entry = changed_start <= pc && pc < changed_end ? function_at(pc) : NULL;
  int changed = entry && entry->zone >= CHANGED_FUNCTION;
  uint32_t hash = hash_bytes(hash_bytes(2 + changed, a, size), b, size);
  struct comparisons *list = changed ? &channel->in_changed_functions : &channel->elsewhere;
  if (seen[hash >> 16] == hash || list->count >= MAX_COMPARISONS) return;
  /* One loop must not fill the list. */
  static uint8_t from_here[1 << 16];
  if (from_here[pc & 0xffff] >= 40) return;
  from_here[pc & 0xffff]++;
  seen[hash >> 16] = hash;
  struct comparison *comparison = &list->all[list->count++];
  *comparison = (struct comparison){is_integer, size};
  for (size_t at = 0; at < size; at++) {
    comparison->operands[0][at] = ((const uint8_t *)a)[at];
    comparison->operands[1][at] = ((const uint8_t *)b)[at];
  }
}

#define TRACE_INTEGERS(name, type) \
  void name(type a, type b) { \
    if (tracing) compared(__builtin_return_address(0), 1, &a, &b, sizeof a); \
  }
TRACE_INTEGERS(__sanitizer_cov_trace_cmp1, uint8_t)
TRACE_INTEGERS(__sanitizer_cov_trace_cmp2, uint16_t)
TRACE_INTEGERS(__sanitizer_cov_trace_cmp4, uint32_t)
TRACE_INTEGERS(__sanitizer_cov_trace_cmp8, uint64_t)
TRACE_INTEGERS(__sanitizer_cov_trace_const_cmp1, uint8_t)
TRACE_INTEGERS(__sanitizer_cov_trace_const_cmp2, uint16_t)
TRACE_INTEGERS(__sanitizer_cov_trace_const_cmp4, uint32_t)
TRACE_INTEGERS(__sanitizer_cov_trace_const_cmp8, uint64_t)

/* `cases` holds their number, their width in bits, and then their values. */
void __sanitizer_cov_trace_switch(uint64_t value, uint64_t *cases) {
  for (uint64_t at = 0; tracing && at < cases[0]; at++)
    compared(__builtin_return_address(0), 1, &value, &cases[2 + at], sizeof value);
}

static void compared_strings(void *caller, const char *a, const char *b, size_t limit, int order) {
  if (!tracing || order == 0) return;
  char operands[2][MAX_OPERAND] = {{0}};
  for (size_t at = 0; at < limit && at < MAX_OPERAND && a[at]; at++) operands[0][at] = a[at];
  for (size_t at = 0; at < limit && at < MAX_OPERAND && b[at]; at++) operands[1][at] = b[at];
  compared(caller, 0, operands[0], operands[1], MAX_OPERAND);
}

void __sanitizer_weak_hook_memcmp(void *caller, const void *a, const void *b, size_t size, int order) {
  if (tracing && order != 0 && size < MAX_OPERAND) compared(caller, 0, a, b, size);
}
void __sanitizer_weak_hook_strncmp(void *caller, const char *a, const char *b, size_t size, int order) {
  compared_strings(caller, a, b, size, order);
}
void __sanitizer_weak_hook_strncasecmp(void *caller, const char *a, const char *b, size_t size, int order) {
  compared_strings(caller, a, b, size, order);
}
void __sanitizer_weak_hook_strcmp(void *caller, const char *a, const char *b, int order) {
  compared_strings(caller, a, b, MAX_OPERAND, order);
}
void __sanitizer_weak_hook_strcasecmp(void *caller, const char *a, const char *b, int order) {
  compared_strings(caller, a, b, MAX_OPERAND, order);
}

/* How a run ends. */

static pid_t runner;
static uint64_t started_microseconds;

static uint64_t cpu_microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void publish(enum ending ending, int exit_code) {
  tracing = 0;
  if (getpid() != runner) return;
  uint8_t *to = channel->counters;
  for (const struct module *module = modules; module < modules + module_count; to += module++->count)
    memcpy(to, module->counters, module->count);
  channel->result.ending = ending;
  channel->result.exit_code = exit_code;
  channel->result.cpu_microseconds = cpu_microseconds() - started_microseconds;
}

/* The fault at this stack, known by `kind` and by `depth` functions of the project. Only a hook may call it. */
static __attribute__((noinline)) struct fault fault_here(const char *kind, int depth) {
  void *frames[128];
  int count = backtrace(frames, 128), own = 0;
  struct fault fault = {hash_bytes(3, kind, strlen(kind))};
  for (int at = OWN_FRAMES; at < count; at++) {
    const struct edge *entry = function_at((uintptr_t)frames[at] - 1);
    if (!entry) continue;
    if (entry->zone >= CHANGED_FUNCTION) fault.below |= 1ull << entry->function;
    if (own == 0) fault.within = fault.below;
    if (own++ < depth) fault.site = hash_bytes(fault.site, &entry->name, sizeof entry->name);
  }
  fault.site |= 1;
  return fault;
}

void __asan_on_error(void) {
  if (!runner) return;
  tracing = 0;
  const char *kind = __asan_get_report_description();
  /* The frame at which a stack runs out is any of those in the cycle. */
  channel->result.fatal = fault_here(kind, strcmp(kind, "stack-overflow") == 0 ? 0 : SITE_FRAMES);
  publish(CRASHED, 0);
  _exit(1);
}

void __ubsan_on_report(void) {
  if (!runner || channel->result.undefined.site) return;
  struct fault fault = fault_here("undefined", 1);
  if (fault.within) channel->result.undefined = fault;
}

static void on_cpu_limit(int signal) {
  channel->result.fatal = fault_here("runaway", 1);
  publish(RAN_AWAY, 0);
  _exit(1);
}

static void on_program_exit(int code, void *unused) {
  publish(EXITED, code);
  _exit(code);
}

/* The server. */

static int run_request(char **environment) {
  static char words[sizeof channel->words];
  char *starts[MAX_WORDS + 1] = {memcpy(words, channel->words, sizeof words)};
  for (int at = 1; at < channel->word_count; at++) starts[at] = strchr(starts[at - 1], 0) + 1;
  int input = open(starts[1], O_RDONLY);
  if (chdir(starts[0]) != 0 || dup2(input, 0) < 0) _exit(1);
  close(input);
  for (const struct module *module = modules; module < modules + module_count; module++)
    memset(module->counters, 0, module->count);
  uint32_t ms = channel->cpu_limit_ms;
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {ms / 1000, ms % 1000 * 1000}}, NULL);
  started_microseconds = cpu_microseconds();
  tracing = channel->traces;
  return __real_main(channel->word_count - 2, starts + 2, environment);
}

static void run_requests(char **environment) {
  channel->child = runner = getpid();
  on_exit(on_program_exit, NULL);
  signal(SIGPROF, on_cpu_limit);
  char byte = 0;
  for (int runs = 1;; runs++) {
    int code = run_request(environment);
    /* The record of comparisons serves one run. */
    if (!&vulntrial_main_repeats || channel->traces || runs == RUNS_OF_A_FUZZ_TARGET) exit(code);
    publish(EXITED, code);
    if (write(ANSWER_FD, &byte, 1) != 1 || read(REQUEST_FD, &byte, 1) != 1) _exit(0);
  }
}

int __wrap_main(int argc, char **argv, char **environment) {
  const char *spans_path = getenv("VULNTRIAL_SPANS");
  if (!spans_path) return __real_main(argc, argv, environment);
  channel = mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE, MAP_SHARED, CHANNEL_FD, 0);
  read_spans(spans_path);
  unsetenv("VULNTRIAL_SPANS");
  map_edges(getenv("VULNTRIAL_EDGES"));
  /* The first call loads a library, which a signal handler must not do. */
  backtrace((void *[1]){0}, 1);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){MAX_OUTPUT_BYTES, MAX_OUTPUT_BYTES});
  signal(SIGXFSZ, SIG_IGN);
  for (char byte = 0; write(ANSWER_FD, &byte, 1) == 1 && read(REQUEST_FD, &byte, 1) == 1;) {
    pid_t child = fork();
    if (child == 0) run_requests(environment);
    waitpid(child, NULL, 0);
  }
  _exit(0);
}
