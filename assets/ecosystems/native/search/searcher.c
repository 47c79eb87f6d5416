/* A libFuzzer target that runs each input in a program of the project, and steers towards the fix: inputs
   earn coverage only near it, and those that come closest are edited by the comparisons that they meet. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "edits.h"
#include "judge.h"

#define FEATURES (1 << 16)
#define MAX_TASKS (1 << 14)
/* One run in this many is libFuzzer's while edits are waiting. */
#define CHANCE_TURN 4
/* A task gives way to others after this many edits. */
#define EDITS_AT_A_TIME 48
#define HEADER_BYTES 256
#define NEARBY_BYTES 12
#define CONTEXT_BYTES 8
#define LOOSENING_RUNS 16
#define MAX_SLOW_RUNS 3

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
static uint8_t features[FEATURES] __attribute__((section("__libfuzzer_extra_counters"), used));

enum stage { GUARDS, COMPARISONS, NEARBY, HEADER, GROWTH, STAGES };

/* An input that covered something new. Its tasks share it. */
struct origin {
  struct input input;
  int is_loosened;
};

/* One stage of edits of one input. The task with the lowest cost goes next. */
static struct task {
  struct origin *origin;
  enum stage stage;
  /* Where the edit that made this input lies. */
  size_t focus;
  struct edit *edits;
  size_t count, done;
  double cost;
} tasks[MAX_TASKS];
static int task_count;

static struct trial trial;
static const char *reaching_folder;
static uint8_t covered[2][MAX_EDGES];
static enum zone closest;
static int seeding = 1;
/* The task whose edit is about to run. */
static struct task *current;
static unsigned long runs;

static void finish(void) {
  printf("runs %lu\n", runs);
  fflush(stdout);
  close_side(&trial.failing);
  close_side(&trial.fixed);
  _exit(0);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  trial.call = parse_call(strdup(getenv("SEARCH_CALL")));
  trial.cpu_limit_ms = atoi(getenv("SEARCH_CPU_MS"));
  trial.findings = getenv("SEARCH_FINDINGS");
  reaching_folder = getenv("SEARCH_REACHING");
  int opened = open_side(&trial.failing, getenv("SEARCH_FAILING"), trial.call.program);
  if (!opened || !open_side(&trial.fixed, getenv("SEARCH_FIXED"), trial.call.program)) _exit(3);
  atexit(finish);
  return 0;
}

/* The zone of the closest edge that the last run was the first to cover, or -1. */
static int newly_covered(const struct side *side) {
  uint8_t *known = covered[side == &trial.fixed];
  int zone = -1;
  FOR_EACH_EDGE(at, side->channel) {
    if (!known[at] && side->channel->edges[at].zone > zone) zone = side->channel->edges[at].zone;
    known[at] = 1;
  }
  return zone;
}

static void add_tasks(struct input found, int new_zone, struct reach reach, struct result result) {
  static const double stage_costs[STAGES] = {[GUARDS] = 0, [COMPARISONS] = 1, [NEARBY] = 3, [HEADER] = 3, [GROWTH] = 5};
  static const double reach_costs[] = {[ELSEWHERE] = 10, [CHANGED_FILE] = 5, [CHANGED_FUNCTION] = 0, [CHANGED_LINE] = 0};
  static const double novelty_costs[] = {[ELSEWHERE] = 2, [CHANGED_FILE] = 1, [CHANGED_FUNCTION] = 0, [CHANGED_LINE] = 0};
  struct origin *origin = malloc(sizeof *origin);
  *origin = (struct origin){copy_of(found)};
  double cost = reach_costs[reach.zone] + novelty_costs[new_zone] + result.cpu_microseconds / 1e4 + found.size / 8e3;
  for (enum stage stage = GUARDS; stage < STAGES && task_count < MAX_TASKS; stage++) {
    if (stage == GUARDS && reach.zone < CHANGED_FUNCTION) continue;
    if (stage == NEARBY && !current) continue;
    /* What the search made differs little from its seed, whose header has its own turn. */
    double again = stage >= HEADER && !seeding ? 4 : 0;
    size_t focus = current ? current->edits[current->done - 1].offset : 0;
    tasks[task_count++] = (struct task){origin, stage, focus, .cost = cost + stage_costs[stage] + again};
  }
}

static void keep_reaching(struct input input, struct result result) {
  static int kept;
  char path[4096];
  snprintf(path, sizeof path, "%s/%d-%d-%d", reaching_folder, result.exit_code != 0, getpid(), kept++);
  write_input(path, input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct input input = {size, (uint8_t *)data};
  struct result result = run(&trial.failing, &trial.call, input, trial.cpu_limit_ms, 0);
  struct reach reach = reach_of(&trial.failing);
  runs++;
  /* Slow inputs come in families. */
  if (current && result.ending >= RAN_AWAY) current->cost += 1.0 / MAX_SLOW_RUNS;
  if (reach.zone > closest) closest = reach.zone;
  /* Once the changed functions are in reach, an input that misses even their files is a step back. */
  int is_near = closest < CHANGED_FUNCTION || reach.zone >= CHANGED_FILE;
  if (result.ending == EXITED && is_near) {
    int new_zone = newly_covered(&trial.failing);
    FOR_EACH_EDGE(at, trial.failing.channel) features[at % FEATURES] = trial.failing.channel->counters[at];
    /* A new guard is only on the fixed side, and an input that it rejects is a step towards the fault. */
    if (current && current->stage == GUARDS) {
      run(&trial.fixed, &trial.call, input, trial.cpu_limit_ms, 0);
      if (newly_covered(&trial.fixed) >= CHANGED_FUNCTION) new_zone = CHANGED_LINE;
    }
    if (new_zone >= 0) add_tasks(input, new_zone, reach, result);
    if (new_zone >= CHANGED_FUNCTION) keep_reaching(input, result);
  }
  if (reach.zone > ELSEWHERE && judge(&trial, input, result)) finish();
  current = NULL;
  return 0;
}

/* A hash of how often each edge runs on this input, or 0 if the run has a fault. */
static uint32_t path_of(struct input input) {
  if (run(&trial.failing, &trial.call, input, trial.cpu_limit_ms, 0).ending != EXITED) return 0;
  uint32_t hash = 1;
  FOR_EACH_EDGE(at, trial.failing.channel) hash = (hash ^ at ^ trial.failing.channel->counters[at] << 24) * 16777619u;
  return hash | 1;
}

/* Cuts off a tail that makes no difference, and puts random bytes where those make none. A value that the
   program compares can then be found at one place of the input, where before it was one zero among many. */
static void loosen(struct input *input) {
  static uint8_t bytes[MAX_INPUT];
  uint32_t path = path_of(*input);
  while (path && input->size > HEADER_BYTES && path_of((struct input){input->size / 2, input->bytes}) == path)
    input->size /= 2;
  struct { size_t start, end; } ranges[2 * LOOSENING_RUNS + 1] = {{0, input->size}};
  for (int at = 0, count = 1; path && at < count && at < LOOSENING_RUNS; at++) {
    size_t start = ranges[at].start, end = ranges[at].end, middle = (start + end) / 2;
    memcpy(bytes, input->bytes, input->size);
    for (size_t offset = start; offset < end; offset++) bytes[offset] = rand();
    if (path_of((struct input){input->size, bytes}) == path) {
      memcpy(input->bytes, bytes, input->size);
    } else if (end - start >= 8) {
      ranges[count].start = middle, ranges[count++].end = end;
      ranges[count].start = start, ranges[count++].end = middle;
    }
  }
}

/* An input differs from its parent in one place, so most of its edits were tried already, amid the same bytes. */
static void drop_repeated(struct edits *edits, struct input input, int allowed) {
  static uint8_t tried[1 << 22];
  size_t kept = 0;
  for (const struct edit *edit = edits->all; edit < edits->all + edits->count; edit++) {
    size_t start = edit->offset > CONTEXT_BYTES ? edit->offset - CONTEXT_BYTES : 0;
    size_t end = edit->offset + CONTEXT_BYTES < input.size ? edit->offset + CONTEXT_BYTES : input.size;
    uint8_t *times = &tried[hash_bytes(hash_bytes(1, edit, sizeof *edit), input.bytes + start, end - start) >> 10];
    if (*times < allowed) ++*times, edits->all[kept++] = *edit;
  }
  edits->count = kept;
}

static void plan_edits(struct task *task) {
  static struct edits edits;
  if (!task->origin->is_loosened++) loosen(&task->origin->input);
  struct input input = task->origin->input;
  edits.count = 0;
  if (task->stage == GUARDS) {
    run(&trial.fixed, &trial.call, input, trial.cpu_limit_ms * 4, 1);
    add_comparison_edits(&edits, input, &trial.fixed.channel->in_changed_functions, 1);
  } else if (task->stage == COMPARISONS) {
    run(&trial.failing, &trial.call, input, trial.cpu_limit_ms * 4, 1);
    add_comparison_edits(&edits, input, &trial.failing.channel->elsewhere, 0);
  } else if (task->stage == NEARBY) {
    size_t start = task->focus > NEARBY_BYTES ? task->focus - NEARBY_BYTES : 0;
    add_boundary_edits(&edits, input, start, task->focus + NEARBY_BYTES);
  } else if (task->stage == HEADER) {
    add_boundary_edits(&edits, input, 0, HEADER_BYTES);
  } else {
    add_growing_edits(&edits, input);
  }
  drop_repeated(&edits, input, task->stage == GUARDS ? 3 : 1);
  task->count = edits.count;
  task->edits = memcpy(calloc(edits.count + 1, sizeof(struct edit)), edits.all, edits.count * sizeof(struct edit));
}

static struct task *next_task(void) {
  for (;;) {
    struct task *next = NULL;
    for (struct task *task = tasks; task < tasks + task_count; task++)
      if ((!task->edits || task->done < task->count) && (!next || task->cost < next->cost)) next = task;
    if (!next || next->edits) return next;
    plan_edits(next);
  }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  static unsigned turn;
  seeding = 0;
  current = ++turn % CHANCE_TURN ? next_task() : NULL;
  /* Left to itself, libFuzzer would grow every input to the greatest length. */
  size_t room = size * 2 + 64 < capacity ? size * 2 + 64 : capacity;
  if (!current) return LLVMFuzzerMutate(data, size, room);
  const struct edit *edit = &current->edits[current->done++];
  if (current->done % EDITS_AT_A_TIME == 0) current->cost += 0.5;
  size_t edited = apply_edit(edit, current->origin->input, data, capacity);
  /* libFuzzer takes a size of 0 for a failure. */
  return edited > 0 ? edited : 1;
}
