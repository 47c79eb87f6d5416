/* A fuzz target that vulntrial wrote from the prototypes of a public header. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#include "{{header}}"

/* The search tries each function of a header through one program. */
int vulntrial_entry __attribute__((weak));

static const uint8_t *input;
static size_t input_size;
static void *blocks[32];
static int block_count;
static FILE *opened;

/* Each argument is a block of exactly its size, so that ASan sees a step past its end. */
static void *vt_output(size_t capacity) {
  return blocks[block_count++] = malloc(capacity);
}

static void *vt_bytes(void) {
  return memcpy(vt_output(input_size), input, input_size);
}

static void *vt_text(void) {
  size_t length = strnlen((const char *)input, input_size);
  char *text = memcpy(vt_output(length + 1), input, length);
  text[length] = 0;
  return text;
}

static char *vt_path(void) {
  static char path[] = "/tmp/target-input";
  FILE *file = fopen(path, "wb");
  fwrite(input, 1, input_size, file);
  fclose(file);
  return path;
}

static FILE *vt_stream(void) {
  return opened ? opened : (opened = fopen(vt_path(), "rb"));
}

static size_t vt_call(size_t size, size_t capacity) {
  size_t result = 0;
  switch (vulntrial_entry) {
{{calls}}
  }
  while (block_count > 0) free(blocks[--block_count]);
  if (opened) fclose(opened);
  opened = NULL;
  return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char writes[] = {{{writes}}};
  const size_t ample = 4 * size + 4096, few = 8, just_short = 16;
  input = data;
  input_size = size;
  size_t needed = vt_call(size, ample);
  if (!writes[vulntrial_entry]) return 0;
  /* A function that is told its buffer's capacity has to keep to it, however small that is. */
  if (needed == 0 || needed > ample) needed = size;
  for (size_t capacity = 0; capacity <= needed; capacity++)
    if (capacity < few || capacity + just_short >= needed) vt_call(size, capacity);
  return 0;
}
