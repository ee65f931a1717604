#include "matrix/statements.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "os/files.h"

enum { MAX_SOURCE_SIZE = 4 << 20, MAX_SOURCE_FILES = 4096 };

bool token_is(const struct token *token, const char *text)
{
    return token->length == strlen(text) && memcmp(token->text, text, token->length) == 0;
}

bool tokens_equal(const struct token *a, const struct token *b)
{
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

bool token_is_one_of(const struct token *token, const char *spaced_list)
{
    while (*spaced_list) {
        struct token item = {spaced_list, (uint32_t)strcspn(spaced_list, " "), 0};
        if (tokens_equal(token, &item)) return true;
        spaced_list += item.length + (spaced_list[item.length] == ' ');
    }
    return false;
}

bool token_is_name(const struct token *token)
{
    return (isalpha((unsigned char)*token->text) || *token->text == '_') &&
           !token_is_one_of(token,
                            "if else for while do switch case return sizeof struct union enum "
                            "class typedef using static const inline void int char short long "
                            "float double signed unsigned bool auto define __attribute__");
}

static size_t token_length(const char *text)
{
    static const char *const operators[] = {
        "<<=", ">>=", "->", "++", "--", "==", "!=", "<=", ">=", "+=",
        "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "&&", "||", "::"};
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' ||
           (isdigit((unsigned char)*text) && (text[length] == '.' || text[length] == '\'')))
        length++;
    if (length > 0) return length;
    if (*text == '"' || *text == '\'') {
        for (length = 1; text[length] && text[length] != *text && text[length] != '\n'; length++)
            if (text[length] == '\\' && text[length + 1]) length++;
        return length + (text[length] == *text);
    }
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        if (starts_with(text, operators[i])) return strlen(operators[i]);
    return 1;
}

/* The length of the space or comment that starts here, or 0. */
static size_t gap_length(const char *text)
{
    if (starts_with(text, "//")) return strcspn(text, "\n");
    if (starts_with(text, "/*")) {
        const char *end = strstr(text + 2, "*/");
        return end ? (size_t)(end + 2 - text) : strlen(text);
    }
    if (*text == '\\') return starts_with(text + 1, "\r\n") ? 3 : text[1] == '\n' ? 2 : 1;
    return isspace((unsigned char)*text) != 0;
}

/* A directive ends in a token for its line's end. One more closes the list, so looking ahead is
 * safe.
 */
static void cut_tokens(const char *text, struct buffer *tokens)
{
    uint32_t line = 1;
    bool in_directive = false;
    while (*text) {
        bool ends_directive = in_directive && *text == '\n';
        size_t length = ends_directive ? 0 : gap_length(text);
        if (length == 0) {
            length = token_length(text);
            in_directive = !ends_directive && (in_directive || *text == '#');
            buffer_append(tokens, &(struct token){text, (uint32_t)length, line},
                          sizeof(struct token));
        }
        for (; length > 0; length--) line += *text++ == '\n';
    }
    buffer_append(tokens, &(struct token){"\n", 1, line}, sizeof(struct token));
}

static void read_include(struct program_text *program, const char *from, const struct token *name,
                         const struct words *folders)
{
    if (*name->text != '"' || name->length < 3) return;
    struct file_path included = path_format("%.*s", (int)name->length - 2, name->text + 1);
    char *beside = file_beside(from, included.text);
    bool found = beside && program_text_read(program, beside, folders) != SIZE_MAX;
    for (size_t i = 0; !found && i < words_count(folders); i++)
        found = program_text_read(program,
                                  path_format("%s/%s", words_at(folders, i), included.text).text,
                                  folders) != SIZE_MAX;
    free(beside);
}

/* Returns the directive's last token. */
static const struct token *take_directive(struct program_text *program, size_t file,
                                          const struct token *hash, const struct words *folders)
{
    const struct token *end = hash;
    while (!token_is(end, "\n")) end++;
    if (end - hash < 3) return end;
    if (token_is(hash + 1, "include"))
        read_include(program, words_at(&program->files, file), hash + 2, folders);
    if (token_is(hash + 1, "define"))
        buffer_append(&program->statements,
                      &(struct statement){hash + 2, end, file, hash + 2, true},
                      sizeof(struct statement));
    return end;
}

static const struct token *function_named(const struct statement *head)
{
    for (const struct token *token = head->tokens; token < head->end; token++) {
        if (token_is(token, "=")) return NULL;
        if (token_is_name(token) && token_is(token + 1, "(")) return token;
    }
    return NULL;
}

/* Braces within parentheses, or after `=`, hold a value and not a block. */
static void cut_statements(struct program_text *program, size_t file, const struct token *token,
                           const struct token *last, const struct words *folders)
{
    struct statement next = {.tokens = token, .file = file};
    unsigned nesting = 0;
    unsigned function_depth = 0;
    bool has_value = false;
    for (; token < last; token++) {
        if (token_is(token, "#")) {
            bool is_between = token == next.tokens;
            token = take_directive(program, file, token, folders);
            if (is_between) next.tokens = token + 1;
            continue;
        }
        has_value |= nesting == 0 && token_is_one_of(token, "= return");
        if (token_is(token, "(") || (token_is(token, "{") && (nesting > 0 || has_value))) {
            nesting++;
        } else if (nesting > 0) {
            nesting -= token_is_one_of(token, ") }");
        } else if (token_is_one_of(token, "; { }")) {
            next.end = token;
            next.is_head = token_is(token, "{") && !next.owner && function_named(&next);
            if (next.is_head) next.owner = function_named(&next);
            if (next.end > next.tokens) buffer_append(&program->statements, &next, sizeof next);
            function_depth += next.owner && token_is(token, "{");
            if (next.owner && token_is(token, "}") && --function_depth == 0) next.owner = NULL;
            next.tokens = token + 1;
            has_value = false;
        }
    }
}

size_t program_text_read(struct program_text *program, const char *path,
                         const struct words *folders)
{
    char real[PATH_MAX];
    size_t file = words_count(&program->files);
    if (!realpath(path, real)) return SIZE_MAX;
    for (size_t i = 0; i < file; i++)
        if (strcmp(words_at(&program->files, i), real) == 0) return i;
    struct buffer parts[2] = {0};
    struct problem ignored;
    if (file == MAX_SOURCE_FILES || !file_read(real, MAX_SOURCE_SIZE, &parts[0], &ignored))
        return SIZE_MAX;
    cut_tokens((const char *)parts[0].data, &parts[1]);
    words_add(&program->files, "%s", real);
    if (parts[1].failed || program->files.list.failed ||
        !buffer_append(&program->storage, parts, sizeof parts)) {
        buffer_free(&parts[0]);
        buffer_free(&parts[1]);
        return SIZE_MAX;
    }
    const struct token *tokens = BUFFER_ITEMS(parts[1], struct token);
    cut_statements(program, file, tokens, tokens + BUFFER_COUNT(parts[1], struct token) - 1,
                   folders);
    return file;
}

void program_text_free(struct program_text *program)
{
    for (size_t i = 0; i < BUFFER_COUNT(program->storage, struct buffer); i++)
        buffer_free(&BUFFER_ITEMS(program->storage, struct buffer)[i]);
    buffer_free(&program->storage);
    buffer_free(&program->statements);
    words_free(&program->files);
}
