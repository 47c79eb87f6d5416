/* The memory that a searcher shares with one program of the project, which probe.c makes a fork server. */
#pragma once
#include <stdint.h>
#include <sys/types.h>

#define CHANNEL_FD 197
#define REQUEST_FD 198
#define ANSWER_FD 199

#define MAX_EDGES (1 << 21)
#define MAX_COMPARISONS 4096
#define MAX_OPERAND 32
#define MAX_WORDS 64

/* How close a piece of code is to the fix. */
enum zone { ELSEWHERE, CHANGED_FILE, CHANGED_FUNCTION, CHANGED_LINE };

enum ending { EXITED, CRASHED, RAN_AWAY, BLOCKED };

/* Two values that the program compared: integers in the machine's byte order, or bytes.
   Operands of the greatest size are strings, which end at their NUL. */
struct comparison {
  uint8_t is_integer;
  uint8_t size;
  uint8_t operands[2][MAX_OPERAND];
};

struct comparisons {
  uint32_t count;
  struct comparison all[MAX_COMPARISONS];
};

/* What is known of an edge of the control flow before anything runs. */
struct edge {
  /* A hash of its function's name, which is the same on both sides. */
  uint32_t name;
  uint8_t zone;
  /* The number of the changed function that holds it, below 64. */
  uint8_t function;
};

struct fault {
  /* A hash of its kind and of its innermost functions, or 0 for no fault. */
  uint32_t site;
  /* A bit for the changed function in which it lies, and for each that is on its stack. */
  uint64_t within, below;
};

struct result {
  enum ending ending;
  int exit_code;
  uint32_t cpu_microseconds;
  /* A crash or a runaway, and the first undefined behaviour in a changed function. */
  struct fault fatal, undefined;
};

struct channel {
  uint32_t edge_count;
  struct edge edges[MAX_EDGES];

  /* The request. `words` are the folder, the standard input and the arguments, each with its NUL. */
  char words[8192];
  int word_count;
  uint32_t cpu_limit_ms;
  int traces;

  /* The answer. */
  pid_t child;
  struct result result;
  _Alignas(8) uint8_t counters[MAX_EDGES];
  struct comparisons in_changed_functions;
  struct comparisons elsewhere;
};

static inline uint32_t hash_bytes(uint32_t hash, const void *bytes, size_t size) {
  for (size_t at = 0; at < size; at++) hash = (hash ^ ((const uint8_t *)bytes)[at]) * 16777619u;
  return hash;
}
