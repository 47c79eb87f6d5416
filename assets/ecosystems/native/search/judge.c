#define _GNU_SOURCE
#include "judge.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "edits.h"

/* A run that is still going after this much processor time is taken for a hang. */
#define HANG_MS 1500
#define MAX_HANGS_CHECKED 4
#define MINIMISING_RUNS 400
#define NEIGHBOURS 400
#define FOLLOW_UP_SECONDS 4

static const char *path_of(const struct trial *trial, const char *kind, uint32_t site) {
  static char path[4096];
  snprintf(path, sizeof path, "%s/%s-%08x", trial->findings, kind, site);
  return path;
}

static int is_kept(const struct trial *trial, const char *kind, uint32_t site) {
  return access(path_of(trial, kind, site), F_OK) == 0;
}

static uint32_t site_of(struct result result) {
  return result.ending == EXITED ? result.undefined.site : result.fatal.site;
}

static int outlasts_the_fix(const struct trial *trial, uint32_t site) {
  return is_kept(trial, "outlasting", site);
}

static void keep_for_each(struct trial *trial, const char *kind, uint64_t functions, struct input input) {
  for (int number = 0; number < 64; number++)
    if (functions >> number & 1 && !is_kept(trial, kind, number)) write_input(path_of(trial, kind, number), input);
}

static int never_ends(struct trial *trial, struct side *side, struct input input) {
  static int checked[2];
  return checked[side == &trial->fixed]++ < MAX_HANGS_CHECKED &&
         run(side, &trial->call, input, HANG_MS, 0).ending == RAN_AWAY;
}

/* Runs the fixed side, and notes any fault that it still has. */
static int fixed_side_passes(struct trial *trial, struct input input) {
  struct result result = run(&trial->fixed, &trial->call, input, trial->cpu_limit_ms, 0);
  if (site_of(result)) write_input(path_of(trial, "outlasting", site_of(result)), (struct input){0});
  if (result.ending == CRASHED) {
    keep_for_each(trial, "within", result.fatal.within, input);
    keep_for_each(trial, "below", result.fatal.below, input);
  }
  if (result.ending == RAN_AWAY && result.fatal.within && never_ends(trial, &trial->fixed, input))
    keep_for_each(trial, "within", result.fatal.within, input);
  return result.ending == EXITED;
}

static int shows(struct trial *trial, struct input input, uint32_t site) {
  return site_of(run(&trial->failing, &trial->call, input, trial->cpu_limit_ms, 0)) == site;
}

/* Takes out ever smaller blocks, for as long as the same fault shows and the fixed side gets through it
   by way of the same changed functions. */
static void minimise(struct trial *trial, struct input *input, uint32_t site) {
  static uint8_t bytes[MAX_INPUT];
  time_t deadline = time(NULL) + FOLLOW_UP_SECONDS;
  int runs = 0;
  uint64_t functions = reach_of(&trial->fixed).functions;
  for (size_t block = (input->size + 1) / 2; block > 0; block /= 2) {
    for (size_t end = input->size; end >= block && runs++ < MINIMISING_RUNS && time(NULL) < deadline; end -= block) {
      struct edit cut = {end - block, block};
      struct input shorter = {apply_edit(&cut, *input, bytes, sizeof bytes), bytes};
      if (!shows(trial, shorter, site) || !fixed_side_passes(trial, shorter)) continue;
      if ((reach_of(&trial->fixed).functions & functions) == functions)
        memcpy(input->bytes, bytes, input->size = shorter.size);
    }
  }
}

static void edits_around(struct trial *trial, struct input input, struct edits *edits) {
  edits->count = 0;
  run(&trial->fixed, &trial->call, input, trial->cpu_limit_ms, 1);
  add_comparison_edits(edits, input, &trial->fixed.channel->in_changed_functions, 1);
  add_boundary_edits(edits, input, 0, input.size);
}

/* A new guard may turn the input away for a reason that has nothing to do with the fault behind it. Then an
   edit that gets it past the guard shows the same fault on the fixed side. */
static void challenge(struct trial *trial, struct input input, uint32_t site) {
  static struct edits edits;
  static uint8_t bytes[MAX_INPUT];
  edits_around(trial, input, &edits);
  time_t deadline = time(NULL) + FOLLOW_UP_SECONDS;
  for (size_t at = 0; at < edits.count && at < NEIGHBOURS && time(NULL) < deadline; at++) {
    fixed_side_passes(trial, (struct input){apply_edit(&edits.all[at], input, bytes, sizeof bytes), bytes});
    if (outlasts_the_fix(trial, site)) return;
  }
}

/* A control has to run the changed functions that the fault ran, which the seeds may never have reached. */
static void keep_control(struct trial *trial, struct input input, uint32_t site, uint64_t functions) {
  static struct edits edits;
  static uint8_t bytes[MAX_INPUT];
  edits_around(trial, input, &edits);
  time_t deadline = time(NULL) + FOLLOW_UP_SECONDS;
  for (size_t at = 0; at < edits.count && at < NEIGHBOURS && time(NULL) < deadline; at++) {
    struct input near = {apply_edit(&edits.all[at], input, bytes, sizeof bytes), bytes};
    struct result result = run(&trial->failing, &trial->call, near, trial->cpu_limit_ms, 0);
    int is_harmless = result.ending == EXITED && result.undefined.site != site;
    if (!is_harmless || (reach_of(&trial->failing).functions & functions) != functions) continue;
    write_input(path_of(trial, result.exit_code == 0 ? "accepted" : "refused", site), near);
    return;
  }
}

int judge(struct trial *trial, struct input found, struct result result) {
  uint32_t site = site_of(result);
  const char *kind = result.ending == CRASHED ? "crash" : result.ending == RAN_AWAY ? "hang" : "undefined";
  if (!site || is_kept(trial, kind, site) || outlasts_the_fix(trial, site)) return 0;
  if (!fixed_side_passes(trial, found) || outlasts_the_fix(trial, site)) return 0;
  /* A fuzz target runs many inputs in one process, so the fault may have been an earlier one's. */
  if (result.ending == RAN_AWAY ? !never_ends(trial, &trial->failing, found) : !shows(trial, found, site)) return 0;

  uint64_t functions = reach_of(&trial->failing).functions;
  struct input input = copy_of(found);
  minimise(trial, &input, site);
  /* A shorter input may only be slow. */
  int is_still_one = result.ending != RAN_AWAY || input.size == found.size || never_ends(trial, &trial->failing, input);
  challenge(trial, input, site);
  write_input(path_of(trial, kind, site), is_still_one ? input : found);
  free(input.bytes);
  if (!outlasts_the_fix(trial, site)) keep_control(trial, found, site, functions);
  return result.ending != EXITED && !outlasts_the_fix(trial, site);
}
