#include <string.h>

#include "record.h"

/* A name that is longer than its buffer has to be refused. */
int main(void) {
  unsigned char data[42];
  struct record record;
  memset(data, 'a', sizeof data);
  data[0] = sizeof data - 2;
  data[sizeof data - 1] = 1;
  int result = record_parse(&record, data, sizeof data);
  record_free(&record);
  return result == -1 ? 0 : 1;
}
