#ifndef RECORD_H
#define RECORD_H

#include <stddef.h>

/* A record is one length byte, that many bytes of name, and one byte of flags. */
struct record {
  char *name;
  int flags;
};

/* Reads `size` untrusted bytes. Returns 0, or -1 for a record that is not well formed. */
int record_parse(struct record *record, const unsigned char *data, size_t size);
void record_free(struct record *record);

#endif
