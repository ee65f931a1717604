/* C and C++ source, cut into tokens and statements with no real parsing: enough to see which names
 * a line uses, and where those get their values. Both sides of an #if are read. */
#ifndef MATRIX_STATEMENTS_H
#define MATRIX_STATEMENTS_H

#include "os/words.h"

struct token {
    const char *text;
    uint32_t length, line;
};

/* What stands before a `;`, `{` or `}`, or a #define. */
struct statement {
    const struct token *tokens, *end;
    size_t file;
    /* The name of the function that it is the head of or is in, or of the macro; or NULL. */
    const struct token *owner;
    bool is_head;
};

/* Zeroed is empty. */
struct program_text {
    struct words files;       /* real paths */
    struct buffer storage;    /* of struct buffer: the files' text, and their tokens */
    struct buffer statements; /* of struct statement */
};

/* Reads a file, once, and those that it includes in quotes, which are looked for beside it and in
 * `folders`. Returns its index, or SIZE_MAX if it cannot be read. */
size_t program_text_read(struct program_text *program, const char *path,
                         const struct words *folders);
void program_text_free(struct program_text *program);

bool token_is(const struct token *token, const char *text);
bool token_is_one_of(const struct token *token, const char *spaced_list);
bool tokens_equal(const struct token *a, const struct token *b);

/* Is it a name of the program's, and no keyword? */
bool token_is_name(const struct token *token);

#endif
