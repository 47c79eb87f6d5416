/* One side's copy of a program, run through its probe. */
#pragma once
#include <stddef.h>

#include "channel.h"

#define MAX_INPUT (4 << 20)

struct input {
  size_t size;
  uint8_t *bytes;
};

/* A way to give an input to a program. Its text is these fields and the arguments, with tabs between. */
struct call {
  /* Relative to a side's folder. */
  char *program;
  char *input_path;
  /* The working folder, the standard input, and the arguments from the program's name on. */
  char *words[MAX_WORDS];
  int word_count;
};

struct side {
  struct channel *channel;
  pid_t server;
  int requests, answers;
};

/* What a run covered. */
struct reach {
  enum zone zone;
  /* The edges that ran, by zone. */
  uint32_t edges[CHANGED_LINE + 1];
  /* A bit for each changed function that ran. */
  uint64_t functions;
};

struct call parse_call(char *text);
struct input read_input(const char *path);
void write_input(const char *path, struct input input);
struct input copy_of(struct input input);

/* `folder` holds the side's programs, its libraries and its spans. Gives 0 if the program does not start. */
int open_side(struct side *side, const char *folder, const char *program);
void close_side(struct side *side);
struct result run(struct side *side, const struct call *call, struct input input, uint32_t cpu_limit_ms, int traces);
struct reach reach_of(const struct side *side);

/* The first edge from `at` on that ran, or the number of edges. */
static inline uint32_t next_edge(const struct channel *channel, uint32_t at) {
  while (at < channel->edge_count && !channel->counters[at])
    at += at % 8 == 0 && !*(const uint64_t *)&channel->counters[at] ? 8 : 1;
  return at;
}

#define FOR_EACH_EDGE(at, channel) \
  for (uint32_t at = next_edge(channel, 0); at < (channel)->edge_count; at = next_edge(channel, at + 1))
