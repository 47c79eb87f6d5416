/* The edits that are tried on an input one by one, before chance has its turn. */
#pragma once
#include "side.h"

#define MAX_EDITS 4096

/* Puts `size` bytes in the place of `removed` ones. With `repeats`, the bytes stand there that many times. */
struct edit {
  uint32_t offset, removed;
  uint16_t size, repeats;
  uint8_t bytes[MAX_OPERAND];
};

struct edits {
  size_t count;
  struct edit all[MAX_EDITS];
};

/* Where the input holds one operand of a comparison, puts the other. `thorough` also steps to either side of it. */
void add_comparison_edits(struct edits *edits, struct input input, const struct comparisons *list, int thorough);
/* Boundary values at each offset from `start` to `end`, and a cut there. */
void add_boundary_edits(struct edits *edits, struct input input, size_t start, size_t end);
/* Makes parts of the input much longer, which a new limit on a length or a depth would reject. */
void add_growing_edits(struct edits *edits, struct input input);
/* Writes the edited input to `to`, and gives its size. */
size_t apply_edit(const struct edit *edit, struct input input, uint8_t *to, size_t capacity);
