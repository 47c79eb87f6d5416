#include "record.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_CAPACITY 16

static int read_name(struct record *record, const unsigned char *data, size_t length) {
  record->name = calloc(1, NAME_CAPACITY);
  if (record->name == NULL) return -1;
  memcpy(record->name, data, length);
  return 0;
}

static int read_flags(struct record *record, unsigned char flags) {
  record->flags = flags;
  return 0;
}

int record_parse(struct record *record, const unsigned char *data, size_t size) {
  record->name = NULL;
  if (size < 2 || data[0] != size - 2) return -1;
  if (read_flags(record, data[size - 1]) != 0) return -1;
  return read_name(record, data + 1, data[0]);
}

void record_free(struct record *record) { free(record->name); }
