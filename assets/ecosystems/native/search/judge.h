/* Tells a fault that the fix removes from one that it leaves, and keeps inputs of both kinds. */
#pragma once
#include "side.h"

struct trial {
  struct call call;
  /* The vulnerable side or a hybrid, and the fixed side. */
  struct side failing, fixed;
  uint32_t cpu_limit_ms;
  /* A folder that lasts from one search to the next. Its files are crash-SITE, hang-SITE and undefined-SITE for what
     the fix removes, accepted-SITE or refused-SITE for a harmless neighbour of those, by its exit code,
     outlasting-SITE for what the fix leaves, and within-NUMBER and below-NUMBER for a failure of the fixed side in a
     changed function or in what that calls. */
  const char *findings;
};

/* Follows up a run of the failing side. Gives 1 if it kept a crash or a hang that the fix removes. */
int judge(struct trial *trial, struct input input, struct result result);
