/* Usage: survey SIDE_FOLDER SECONDS <JOBS
   Each job is a line: the path of a seed, a tab, and a call. For each job that ran, prints its number, how it
   ended, its exit code, its processor time, the changed functions that it ran, and its edges by zone. */
#define _GNU_SOURCE
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "side.h"

#define CPU_LIMIT_MS 250
/* A program that stalls this often is a server, a benchmark or a test. */
#define MAX_STALLS 4

static int holds_changed_code(const struct channel *channel) {
  for (uint32_t at = 0; at < channel->edge_count; at++)
    if (channel->edges[at].zone != ELSEWHERE) return 1;
  return 0;
}

int main(int argc, char **argv) {
  time_t deadline = time(NULL) + atoi(argv[2]);
  struct side side = {0};
  char *line = NULL, *program = "";
  size_t capacity = 0;
  int usable = 0, stalls = 0;
  for (int number = 0; time(NULL) <= deadline && getline(&line, &capacity, stdin) > 0; number++) {
    char *rest = line;
    rest[strcspn(rest, "\n")] = 0;
    const char *seed_path = strsep(&rest, "\t");
    struct call call = parse_call(rest);
    if (strcmp(call.program, program) != 0) {
      if (side.channel) close_side(&side);
      program = strdup(call.program);
      usable = open_side(&side, argv[1], program) && holds_changed_code(side.channel);
      stalls = 0;
    }
    if (!usable || stalls >= MAX_STALLS) continue;
    struct input seed = read_input(seed_path);
    struct result result = run(&side, &call, seed, CPU_LIMIT_MS, 0);
    free(seed.bytes);
    if (result.ending >= RAN_AWAY) stalls++;
    else if (stalls > 0 && number % 16 == 0) stalls--;
    struct reach reach = reach_of(&side);
    printf("%d %d %d %u %" PRIu64, number, result.ending, result.exit_code, result.cpu_microseconds, reach.functions);
    for (int zone = ELSEWHERE; zone <= CHANGED_LINE; zone++) printf(" %u", reach.edges[zone]);
    putchar('\n');
  }
  if (side.channel) close_side(&side);
  return 0;
}
