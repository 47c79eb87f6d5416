/* In a search, this stands in for libFuzzer's `main`: it gives one file to a fuzz target. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerInitialize(int *argc, char ***argv) __attribute__((weak));

int vulntrial_main_repeats;
/* Which of its functions a generated target calls. */
int vulntrial_entry;

int main(int argc, char **argv) {
  static int initialized;
  const char *path = argv[1];
  vulntrial_entry = argc > 2 ? atoi(argv[2]) : 0;
  if (LLVMFuzzerInitialize && !initialized++) LLVMFuzzerInitialize(&argc, &argv);
  struct stat status;
  FILE *file = fopen(path, "rb");
  if (!file || fstat(fileno(file), &status) != 0) return 2;
  uint8_t *data = malloc(status.st_size);
  size_t size = fread(data, 1, status.st_size, file);
  fclose(file);
  LLVMFuzzerTestOneInput(data, size);
  free(data);
  return 0;
}
