/* A core's options: the defaults that it declares, overridden by a match's params. */
#ifndef LIBRETRO_OPTIONS_H
#define LIBRETRO_OPTIONS_H

#include <libretro.h>

#include "error.h"

struct core_options {
    struct cJSON *params;
    struct core_option *declared; /* a list, newest first */
    bool out_of_memory;
};

/* Starts from zeroed options. They need freeing, even after a failure. */
bool core_options_start(struct core_options *options, const char *params,
                        struct retro_error *error);
void core_options_free(struct core_options *options);

void core_options_declare(struct core_options *options, const struct retro_variable *variables);

/* NULL for an option that was not declared. The text lives until the options are freed. */
const char *core_options_value(const struct core_options *options, const char *key);

/* Refuses a param that is no option, or has a value that the option does not offer. A core may
 * declare options as late as when it loads its content, so this comes after that. */
bool core_options_check(const struct core_options *options, struct retro_error *error);

#endif
