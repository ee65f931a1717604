/* What a recording is a recording of. */
#ifndef FORMAT_HEADER_H
#define FORMAT_HEADER_H

#include "state/layout.h"

enum { FORMAT_VERSION = 1 };

/* What the hashes are hashes of. Recordings store these numbers. */
enum state_form {
    FORM_FLAT,      /* the struct, in state_layout */
    FORM_RAW,       /* the struct's bytes as they are: there was no debug info */
    FORM_DESCRIBED, /* what describe reports */
    FORM_SAVED,     /* what save writes */
    FORM_COUNT
};

/* A header's strings, as indices into header.text. */
enum header_text {
    TEXT_GAME,
    TEXT_VERSION,
    TEXT_BUILD,    /* an id of the binary: equal ids mean the same code */
    TEXT_COMPILER, /* with its flags, where the debug info has them */
    TEXT_COMMIT,
    TEXT_PLATFORM,
    TEXT_IDENTITY,
    TEXT_PARAMS,       /* a JSON object */
    TEXT_IGNORE,       /* the fields of state_layout that the hash leaves out */
    TEXT_CONTENT_NAME, /* for people to read; never used as a path */
    TEXT_FACTS,        /* a JSON object of strings: what the game told of its machine */
    TEXT_COUNT
};

/* Owns its strings and layouts. Zeroed is empty. */
struct header {
    char *text[TEXT_COUNT]; /* read with header_text */
    uint64_t seed;
    uint32_t players;
    double tick_rate;
    uint64_t content_size, content_hash; /* hash_bytes of the content; both 0 if there is none */
    enum state_form form;
    uint32_t state_size;
    uint32_t input_size;
    bool variable_input;
    bool has_sums; /* each hash comes with locating sums */
    /* Either may be empty, except that FORM_FLAT has a state layout. One that is not empty is as
     * large as state_size or input_size. A described state has one if its keyframes are structs. */
    struct layout state_layout, input_layout;
};

/* Never NULL. */
const char *header_text(const struct header *header, enum header_text which);
bool header_set_text(struct header *header, enum header_text which, const char *text);

/* Did the recorder in a game write it? That one always gives a fact: its version. */
bool header_is_from_own_loop(const struct header *header);

/* Might its states be small enough for locating sums? */
bool header_suits_sums(const struct header *header);

/* The names that the text form and `info` use: "game", "content_name"; "flat", "described". */
const char *header_text_name(enum header_text which);
const char *state_form_name(enum state_form form);

/* Proves that a header is within the limits and agrees with itself, or says VERDICT_UNUSABLE. */
bool header_validate(const struct header *header, struct problem *problem);

bool header_copy(struct header *copy, const struct header *header);
void header_free(struct header *header);

#endif
