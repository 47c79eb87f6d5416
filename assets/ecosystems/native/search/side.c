#define _GNU_SOURCE
#include "side.h"

#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define START_LIMIT_MS 120000
/* A program that waits uses no processor time. The factor leaves room for a busy machine. */
#define WALL_FACTOR 8
#define WALL_ALLOWANCE_MS 500

struct call parse_call(char *text) {
  struct call call = {0};
  call.program = strsep(&text, "\t");
  call.input_path = strsep(&text, "\t");
  while (text && call.word_count < MAX_WORDS) call.words[call.word_count++] = strsep(&text, "\t");
  return call;
}

struct input read_input(const char *path) {
  static uint8_t bytes[MAX_INPUT];
  int file = open(path, O_RDONLY);
  ssize_t size = read(file, bytes, sizeof bytes);
  close(file);
  return copy_of((struct input){size > 0 ? size : 0, bytes});
}

void write_input(const char *path, struct input input) {
  int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
  if (write(file, input.bytes, input.size) != (ssize_t)input.size) perror(path);
  close(file);
}

struct input copy_of(struct input input) {
  return (struct input){input.size, memcpy(malloc(input.size + 1), input.bytes, input.size)};
}

static int answered(const struct side *side, int limit_ms) {
  char byte;
  struct pollfd answers = {side->answers, POLLIN};
  int ready;
  while ((ready = poll(&answers, 1, limit_ms)) < 0) continue;
  return ready == 1 && read(side->answers, &byte, 1) == 1;
}

static void set_path(const char *variable, const char *format, const char *folder, const char *program) {
  char path[4096];
  snprintf(path, sizeof path, format, folder, program);
  setenv(variable, path, 1);
}

int open_side(struct side *side, const char *folder, const char *program) {
  int requests[2], answers[2], memory = memfd_create("channel", MFD_CLOEXEC);
  if (ftruncate(memory, sizeof(struct channel)) || pipe2(requests, O_CLOEXEC) || pipe2(answers, O_CLOEXEC)) return 0;
  signal(SIGPIPE, SIG_IGN);
  pid_t server = fork();
  if (server == 0) {
    int nothing = open("/dev/null", O_RDWR);
    for (int stream = 0; stream < 3; stream++) dup2(nothing, stream);
    dup2(memory, CHANNEL_FD);
    dup2(requests[0], REQUEST_FD);
    dup2(answers[1], ANSWER_FD);
    setsid();
    set_path("LD_LIBRARY_PATH", "%s/libraries", folder, "");
    set_path("VULNTRIAL_SPANS", "%s/spans", folder, "");
    set_path("VULNTRIAL_EDGES", "%s/programs/%s.edges", folder, program);
    set_path("_", "%s/programs/%s", folder, program);
    execl(getenv("_"), program, NULL);
    _exit(127);
  }
  struct channel *channel = mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
  *side = (struct side){channel, server, requests[1], answers[0]};
  close(memory);
  close(requests[0]);
  close(answers[1]);
  return answered(side, START_LIMIT_MS);
}

void close_side(struct side *side) {
  kill(-side->server, SIGKILL);
  waitpid(side->server, NULL, 0);
  close(side->requests);
  close(side->answers);
  munmap(side->channel, sizeof *side->channel);
}

static int remove_inner(const char *path, const struct stat *status, int type, struct FTW *place) {
  if (place->level > 0) remove(path);
  return 0;
}

/* The input lies alone in its folder, since a program may refuse to write over its earlier output. */
static void place_input(const char *path, struct input input) {
  char folder[4096];
  snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(path, '/') - path), path);
  nftw(folder, remove_inner, 8, FTW_DEPTH | FTW_PHYS);
  write_input(path, input);
}

struct result run(struct side *side, const struct call *call, struct input input, uint32_t cpu_limit_ms, int traces) {
  struct channel *channel = side->channel;
  place_input(call->input_path, input);
  char *end = channel->words;
  for (int at = 0; at < call->word_count; at++) end = stpcpy(end, call->words[at]) + 1;
  channel->word_count = call->word_count;
  channel->cpu_limit_ms = cpu_limit_ms;
  channel->traces = traces;
  channel->in_changed_functions.count = channel->elsewhere.count = 0;
  /* A run that publishes nothing has ended by `_exit`, or by a signal that no sanitizer reports. */
  channel->result = (struct result){EXITED, 255};
  memset(channel->counters, 0, channel->edge_count);
  if (write(side->requests, "", 1) == 1 && answered(side, cpu_limit_ms * WALL_FACTOR + WALL_ALLOWANCE_MS))
    return channel->result;
  if (channel->child > 0) kill(channel->child, SIGKILL);
  answered(side, START_LIMIT_MS);
  return (struct result){BLOCKED};
}

struct reach reach_of(const struct side *side) {
  struct reach reach = {0};
  FOR_EACH_EDGE(at, side->channel) {
    struct edge edge = side->channel->edges[at];
    reach.edges[edge.zone]++;
    if (edge.zone > reach.zone) reach.zone = edge.zone;
    if (edge.zone >= CHANGED_FUNCTION) reach.functions |= 1ull << edge.function;
  }
  return reach;
}
