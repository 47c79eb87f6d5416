#include "record.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_CAPACITY 16

static int read_name(struct record *record, const unsigned char *data, size_t length) {
  if (length >= NAME_CAPACITY) return -1;
  record->name = calloc(1, NAME_CAPACITY);
  if (record->name == NULL) return -1;
  memcpy(record->name, data, length);
  return 0;
}

static int read_flags(struct record *record, unsigned char flags) {
  if (flags > 7) return -1;
  record->flags = flags;
  return 0;
}

int record_parse(struct record *record, const unsigned char *data, size_t size) {
  record->name = NULL;
  fprintf(stderr, "parsing %zu bytes\n", size);
  if (size < 2 || data[0] != size - 2) return -1;
  if (read_flags(record, data[size - 1]) != 0) return -1;
  return read_name(record, data + 1, data[0]);
}

void record_free(struct record *record) { free(record->name); }
