/* A scenario's expectations: what fields should hold at a tick. */
#ifndef SCENARIO_EXPECT_H
#define SCENARIO_EXPECT_H

#include "scenario/scenario.h"
#include "state/diff.h"

/* The first tick from `tick` on that has an expectation, or UINT64_MAX. */
uint64_t expect_next_tick(const struct scenario *scenario, uint64_t tick);

/* Checks a tick's expectations, adds how many values it checked to `checked`, and lists those that
 * are not met, the expected value first. With `shape_varies` (a described state), a field that is
 * not there is one of those. Otherwise that is a fault in the scenario, and it returns false. */
bool expect_check(const struct scenario *scenario, uint64_t tick, struct view state,
                  bool shape_varies, uint64_t *checked, struct differences *unmet,
                  struct problem *problem);

#endif
