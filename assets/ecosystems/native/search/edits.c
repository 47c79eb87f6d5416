#define _GNU_SOURCE
#include "edits.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A value that stands in more places than this is too common to tell where it came from. */
#define MAX_PLACES 3
#define MAX_PLACES_WHEN_THOROUGH 12
#define GROWING_PLACES 24

static void add(struct edits *edits, struct input input, size_t offset, size_t removed, const void *bytes, size_t size, int repeats) {
  if (edits->count == MAX_EDITS || offset + removed > input.size) return;
  if (removed == size && repeats == 1 && memcmp(input.bytes + offset, bytes, size) == 0) return;
  struct edit edit = {offset, removed, size, repeats};
  memcpy(edit.bytes, bytes, size);
  for (size_t at = 0; at < edits->count; at++)
    if (edits->all[at].offset == offset && memcmp(&edits->all[at], &edit, sizeof edit) == 0) return;
  edits->all[edits->count++] = edit;
}

static void replace(struct edits *edits, struct input input, const void *old, size_t old_size, const void *new, size_t new_size, int thorough) {
  size_t places[MAX_PLACES_WHEN_THOROUGH], count = 0;
  const uint8_t *from = input.bytes, *end = input.bytes + input.size, *found;
  while (old_size > 0 && count < MAX_PLACES_WHEN_THOROUGH && (found = memmem(from, end - from, old, old_size))) {
    places[count++] = found - input.bytes;
    from = found + 1;
  }
  if (!thorough && count > MAX_PLACES) count = old_size > 1 ? MAX_PLACES : 0;
  for (size_t at = 0; at < count; at++) add(edits, input, places[at], old_size, new, new_size, 1);
}

static void encode(uint8_t *to, uint64_t value, int width, int big_endian) {
  for (int at = 0; at < width; at++) to[big_endian ? width - 1 - at : at] = value >> (8 * at);
}

static int fits(int64_t value, int width) {
  return width == 8 || (value >= -(1ll << (8 * width - 1)) && value < 1ll << (8 * width));
}

static void replace_integer(struct edits *edits, struct input input, int64_t old, int64_t new, int thorough) {
  uint8_t old_bytes[MAX_OPERAND], new_bytes[MAX_OPERAND];
  for (int width = 8; width >= 1; width /= 2) {
    if (!fits(old, width) || !fits(new, width)) continue;
    for (int big_endian = 0; big_endian <= (width > 1); big_endian++) {
      encode(old_bytes, old, width, big_endian);
      encode(new_bytes, new, width, big_endian);
      replace(edits, input, old_bytes, width, new_bytes, width, thorough);
    }
  }
  int old_size = sprintf((char *)old_bytes, "%" PRId64, old), new_size = sprintf((char *)new_bytes, "%" PRId64, new);
  replace(edits, input, old_bytes, old_size, new_bytes, new_size, thorough);
}

static int64_t integer_of(const uint8_t *bytes, int size) {
  union { int8_t one; int16_t two; int32_t four; int64_t eight; } value;
  memcpy(&value, bytes, 8);
  return size == 1 ? value.one : size == 2 ? value.two : size == 4 ? value.four : value.eight;
}

static void edit_for(struct edits *edits, struct input input, const struct comparison *comparison, int from, int thorough) {
  const uint8_t *old = comparison->operands[from], *new = comparison->operands[!from];
  size_t size = comparison->size;
  if (!comparison->is_integer) {
    int are_strings = size == MAX_OPERAND;
    size_t old_size = are_strings ? strnlen((const char *)old, size) : size;
    replace(edits, input, old, old_size, new, are_strings ? strnlen((const char *)new, size) : size, 1);
    return;
  }
  int64_t observed = integer_of(old, size);
  uint64_t wanted = integer_of(new, size);
  const uint64_t values[] = {wanted, wanted + 1, wanted - 1, wanted * 2, -1, INT32_MAX};
  for (size_t at = 0; at < (thorough ? sizeof values / sizeof *values : 1); at++)
    replace_integer(edits, input, observed, values[at], thorough);
}

/* An operand of one byte says little of where it came from. */
static int is_wide(const struct comparison *comparison) {
  if (!comparison->is_integer) return 1;
  return !fits(integer_of(comparison->operands[0], comparison->size), 1) ||
         !fits(integer_of(comparison->operands[1], comparison->size), 1);
}

void add_comparison_edits(struct edits *edits, struct input input, const struct comparisons *list, int thorough) {
  /* The last comparisons are those that ended the run. */
  for (int wide = 1; wide >= 0; wide--)
    for (int at = list->count - 1; at >= 0; at--)
      for (int from = 1; from >= 0 && is_wide(&list->all[at]) == wide; from--)
        edit_for(edits, input, &list->all[at], from, thorough);
}

void add_boundary_edits(struct edits *edits, struct input input, size_t start, size_t end) {
  static const uint8_t zeros[4], ones[4] = {0xff, 0xff, 0xff, 0xff};
  for (size_t at = start; at < end && at < input.size; at++) {
    uint8_t byte = input.bytes[at];
    const uint8_t values[] = {0, 0xff, 0x7f, byte + 1, byte - 1};
    for (size_t value = 0; value < sizeof values; value++) add(edits, input, at, 1, &values[value], 1, 1);
    if (byte != 0) add(edits, input, at, 2, zeros, 2, 1);
    if (at % 2 == 0) add(edits, input, at, 4, zeros, 4, 1);
    if (at % 2 == 0) add(edits, input, at, 4, ones, 4, 1);
    add(edits, input, at, input.size - at, zeros, 0, 1);
    int begins_number = isdigit(byte) && (at == 0 || !isdigit(input.bytes[at - 1]));
    if (!begins_number) continue;
    size_t digits = 1;
    while (at + digits < input.size && isdigit(input.bytes[at + digits])) digits++;
    const char *numbers[] = {"0", "-1", "65536", "2147483647", "4294967295"};
    for (size_t number = 0; number < sizeof numbers / sizeof *numbers; number++)
      add(edits, input, at, digits, numbers[number], strlen(numbers[number]), 1);
  }
}

void add_growing_edits(struct edits *edits, struct input input) {
  const int lengths[] = {40, 300, 5000, 60000};
  for (size_t length = 0; length < sizeof lengths / sizeof *lengths; length++)
    for (size_t at = 0; at < input.size; at += 1 + input.size / GROWING_PLACES)
      add(edits, input, at, 1, input.bytes + at, 1, lengths[length]);
}

static size_t append(uint8_t *to, size_t size, size_t capacity, const uint8_t *bytes, size_t count) {
  if (count > capacity - size) count = capacity - size;
  memcpy(to + size, bytes, count);
  return size + count;
}

size_t apply_edit(const struct edit *edit, struct input input, uint8_t *to, size_t capacity) {
  size_t size = append(to, 0, capacity, input.bytes, edit->offset), rest = edit->offset + edit->removed;
  for (int done = 0; done < edit->repeats; done++) size = append(to, size, capacity, edit->bytes, edit->size);
  return append(to, size, capacity, input.bytes + rest, input.size - rest);
}
