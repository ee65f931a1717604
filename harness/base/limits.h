/* The most that simctl accepts. docs/format.md lists these for users. */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

#define MAX_PLAYERS 256u
#define MAX_INPUT_SIZE (64u << 10)  /* one seat, one tick */
#define MAX_STATE_SIZE (512u << 20) /* also a snapshot, or what describe reports */
#define MAX_CONTENT_SIZE (1024u << 20)
#define MAX_TICKS 4000000000u
#define MAX_FIELDS (1u << 18) /* in a struct's layout, where an array's element counts once */
#define MAX_ENUMERATORS (1u << 20)
#define MAX_PATHS (1u << 16)      /* that describe reports */
#define MAX_DEPTH 64u             /* of structs, arrays or groups within each other */
#define MAX_NAME_SIZE 1024u       /* of a field, in bytes */
#define MAX_TEXT_SIZE (1u << 20)  /* params, a note, any other string in a recording */
#define MAX_JSON_SIZE (64u << 20) /* a file that people type */

#endif
