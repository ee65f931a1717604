/* Two sides' states, held against each other on the fields that they share. */
#ifndef HUNT_COMPARE_PAIR_H
#define HUNT_COMPARE_PAIR_H

#include "format/entry.h"
#include "format/header.h"
#include "recorder/result.h"
#include "state/convert.h"
#include "state/flat.h"

/* A build or a recording, and what is known of its current state. */
struct side {
    const char *name;
    const char *code; /* the file that holds a build's code, or NULL */
    const struct header *header;
    bool present, has_image;
    uint64_t hash;
    struct buffer image;
};

enum likeness { LIKE_UNKNOWN, LIKE_SAME, LIKE_DIFFERENT };

enum pairing {
    PAIR_BY_HASH,   /* equal states have equal images */
    PAIR_BY_FIELD,  /* structs in two layouts, or with two `ignore` lists */
    PAIR_BY_COLUMN, /* described states */
    PAIR_BY_NAME    /* a struct and a described state */
};

/* Zeroed, it may be freed. */
struct pair {
    const struct side *sides[2];
    enum pairing pairing;
    bool shares_values;
    struct buffer skips; /* of struct skip */
    struct buffer scratch[2];

    /* Structs. A side with no layout borrows the other's. */
    const struct layout *layouts[2];
    struct flat flat; /* of the first layout, less what either side ignores */
    struct converter converter;
    bool converts, has_raw_side;

    /* Described states. */
    struct buffer paths, slots, names, numbers[2];
    bool retyped; /* a path has values of two types */
    /* A path that was passed over as one side's own turned up on the other: start again. */
    bool revised;

    /* A struct and a described state: which of the struct's fields have been matched. */
    struct buffer matched;
};

/* The sides have their headers, and must outlive it. Sides that share no field are unusable. */
bool pair_open(struct pair *pair, const struct side *a, const struct side *b,
               struct problem *problem);
void pair_free(struct pair *pair);

enum likeness pair_judge(struct pair *pair, uint64_t tick);

/* Both sides have images. */
void pair_diff(struct pair *pair, uint64_t tick, difference_visit *visit, void *context);

/* Adds what was not compared, unless the result already has it. */
void pair_list_skips(struct pair *pair, struct result *result);

/* Is this field one of those? */
bool pair_skips(struct pair *pair, const char *path);

/* For the files that implement one way of pairing: a field that only side `which` has. */
void pair_skip(struct pair *pair, const char *what, int which);

/* Do the two name the same field, or does `outer` hold `path`, whatever their indexes? */
bool path_is_within(const char *path, const char *outer);

#endif
