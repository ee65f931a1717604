#include "matrix/slice.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "matrix/statements.h"
#include "os/files.h"

#define ASSIGNMENTS "= += -= *= /= %= &= |= ^= <<= >>= ++ --"

enum { SLICE_STEPS = 4, MOST_MEMBERS = 1000, CALL_DEPTH = 3 };

struct slice {
    const char *folder;
    struct words include_folders;
    struct program_text program;
    size_t members[MOST_MEMBERS]; /* statements, the nearest first */
    size_t count;
};

static size_t statement_count(const struct slice *slice)
{
    return BUFFER_COUNT(slice->program.statements, struct statement);
}

static const struct statement *statement_at(const struct slice *slice, size_t index)
{
    return BUFFER_ITEMS(slice->program.statements, struct statement) + index;
}

static struct file_path from_folder(const struct slice *slice, const char *path)
{
    return *path == '/' ? path_format("%s", path) : path_format("%s/%s", slice->folder, path);
}

struct slice *slice_new(const struct recipe *recipe)
{
    struct slice *slice = calloc(1, sizeof *slice);
    if (!slice) return NULL;
    slice->folder = recipe->folder ? recipe->folder : ".";
    for (size_t i = 0; i < words_count(&recipe->cflags); i++) {
        const char *flag = words_at(&recipe->cflags, i);
        if (!starts_with(flag, "-I")) continue;
        bool is_apart = !flag[2] && i + 1 < words_count(&recipe->cflags);
        words_add(&slice->include_folders, "%s",
                  from_folder(slice, is_apart ? words_at(&recipe->cflags, i + 1) : flag + 2).text);
    }
    for (size_t i = 0; i < words_count(&recipe->sources); i++)
        program_text_read(&slice->program, words_at(&recipe->sources, i), &slice->include_folders);
    return slice;
}

void slice_free(struct slice *slice)
{
    program_text_free(&slice->program);
    words_free(&slice->include_folders);
    free(slice);
}

static void add_member(struct slice *slice, size_t statement)
{
    for (size_t i = 0; i < slice->count; i++)
        if (slice->members[i] == statement) return;
    if (slice->count < MOST_MEMBERS) slice->members[slice->count++] = statement;
}

void slice_add_line(struct slice *slice, const struct frame *frame)
{
    /* The C++ library's own headers are full of long. */
    if (frame->line == 0 || starts_with(frame->file, "/usr/include/")) return;
    size_t file = program_text_read(&slice->program, from_folder(slice, frame->file).text,
                                    &slice->include_folders);
    for (size_t i = 0; i < statement_count(slice); i++) {
        const struct statement *statement = statement_at(slice, i);
        if (statement->file == file && statement->tokens->line <= frame->line &&
            frame->line <= statement->end->line)
            add_member(slice, i);
    }
}

static bool is_member_access(const struct statement *statement, const struct token *token)
{
    return token > statement->tokens && token_is_one_of(token - 1, ". ->");
}

static bool follows_type(const struct statement *statement, const struct token *token)
{
    while (token > statement->tokens && token_is_one_of(token - 1, "* &")) token--;
    return token > statement->tokens &&
           (isalpha((unsigned char)*token[-1].text) || token_is(token - 1, ">")) &&
           !token_is_one_of(token - 1, "return else struct class");
}

/* Does the statement declare this name, or assign to it or to a part of it? */
static bool sets(const struct statement *statement, const struct token *name, bool is_member)
{
    for (const struct token *token = statement->tokens; token < statement->end; token++) {
        if (!tokens_equal(token, name)) continue;
        if (!statement->owner) return token_is_one_of(token + 1, "; , [ = : (");
        if (is_member_access(statement, token) != is_member) continue;
        if (statement->is_head ||
            (token_is_one_of(token + 1, "; , [ ( {") && follows_type(statement, token) &&
             !token_is_one_of(token - 1, "* &")))
            return true;
        const struct token *after = token + 1;
        for (unsigned depth = 0; after < statement->end && (depth > 0 || token_is(after, "["));
             after++)
            depth += (unsigned)(token_is(after, "[") - token_is(after, "]"));
        if (token_is_one_of(after, ASSIGNMENTS)) return true;
    }
    return false;
}

static bool belongs_to(const struct statement *statement, const struct token *name)
{
    return statement->owner && tokens_equal(statement->owner, name);
}

static void add_sources(struct slice *slice, const struct statement *user, const struct token *name)
{
    bool is_member = is_member_access(user, name);
    bool is_call = token_is(name + 1, "(");
    for (size_t i = 0; i < statement_count(slice); i++) {
        const struct statement *other = statement_at(slice, i);
        bool is_macro = other->is_head && token_is(other->end, "\n");
        bool is_in_scope = !other->owner || other->owner == user->owner;
        if (belongs_to(other, name) ? (is_call || is_macro) && name != user->owner
                                    : is_in_scope && sets(other, name, is_member))
            add_member(slice, i);
    }
}

void slice_grow(struct slice *slice)
{
    size_t done = 0;
    for (int step = 0; step < SLICE_STEPS; step++) {
        for (size_t end = slice->count; done < end; done++) {
            const struct statement *user = statement_at(slice, slice->members[done]);
            for (const struct token *token = user->tokens; token < user->end; token++)
                if (token_is_name(token)) add_sources(slice, user, token);
        }
    }
}

static bool is_local(const struct slice *slice, const struct statement *user,
                     const struct token *name)
{
    for (const struct statement *other = user;
         other >= statement_at(slice, 0) && other->owner == user->owner; other--) {
        if (token_is(other->tokens, "static") && !other->is_head) continue;
        for (const struct token *token = other->tokens; token < other->end; token++)
            if (tokens_equal(token, name) && follows_type(other, token) &&
                !token_is(token - 1, "&"))
                return true;
    }
    return false;
}

/* Is what this assignment or increment changes anything but a local variable? */
static bool reaches_outside(const struct slice *slice, const struct statement *statement,
                            const struct token *assignment)
{
    bool is_prefix = token_is_one_of(assignment, "++ --") &&
                     (token_is_name(assignment + 1) || token_is_one_of(assignment + 1, "* ("));
    if (!is_prefix && assignment == statement->tokens) return false;
    const struct token *target = is_prefix ? assignment + 1 : assignment - 1;
    while (!is_prefix && target - 1 > statement->tokens && token_is(target - 1, ".")) target -= 2;
    if (!token_is_name(target) || is_member_access(statement, target) || token_is(target + 1, "->"))
        return true;
    bool is_dereferenced =
        target > statement->tokens && token_is(target - 1, "*") && !follows_type(statement, target);
    return is_dereferenced || !is_local(slice, statement, target);
}

static bool has_side_effect(const struct slice *slice, const struct token *function, int depth)
{
    if (token_is_one_of(function, "rand random drand48 lrand48 rand_r")) return true;
    for (size_t i = 0; depth > 0 && i < statement_count(slice); i++) {
        const struct statement *statement = statement_at(slice, i);
        if (!belongs_to(statement, function)) continue;
        for (const struct token *token = statement->tokens; token < statement->end; token++) {
            if (token_is_one_of(token, ASSIGNMENTS) && reaches_outside(slice, statement, token))
                return true;
            if (token_is_name(token) && token_is(token + 1, "(") &&
                !tokens_equal(token, function) && has_side_effect(slice, token, depth - 1))
                return true;
        }
    }
    return false;
}

/* `token` is the parenthesis that opens a call's arguments. */
static bool has_unordered_arguments(const struct slice *slice, const struct token *token,
                                    const struct token *end)
{
    unsigned changing = 0;
    unsigned reading = 0;
    bool changes = false;
    bool reads = false;
    int depth = 0;
    for (token++; token < end && depth >= 0; token++) {
        depth += token_is_one_of(token, "( [ {") - token_is_one_of(token, ") ] }");
        bool is_call = token_is_name(token) && token_is(token + 1, "(");
        changes |= token_is_one_of(token, "++ -- += -=") ||
                   (token_is_name(token) && !changes && has_side_effect(slice, token, CALL_DEPTH));
        reads |= is_call || token_is_one_of(token, "-> . [");
        if (depth > 0 || (depth == 0 && !token_is(token, ","))) continue;
        changing += changes;
        reading += changes || reads;
        changes = reads = false;
    }
    return changing >= 1 && reading >= 2;
}

static bool is_unordered_call(const struct slice *slice, const struct statement *statement,
                              const struct token *token)
{
    return token != statement->owner && token_is(token + 1, "(") &&
           (token_is_name(token) || token_is(token, ">")) &&
           has_unordered_arguments(slice, token + 1, statement->end);
}

static bool is_long(const struct slice *slice, const struct statement *statement,
                    const struct token *token)
{
    (void)slice;
    if (token_is(token, "long"))
        return !token_is_one_of(token + 1, "long double") &&
               (token == statement->tokens || !token_is(token - 1, "long"));
    size_t ells = 0;
    for (uint32_t i = 0; i < token->length; i++)
        ells += tolower((unsigned char)token->text[i]) == 'l';
    if (isdigit((unsigned char)*token->text))
        return ells == 1 && !memchr(token->text, '.', token->length);
    return token_is_one_of(token,
                           "LONG_MAX LONG_MIN ULONG_MAX strtol strtoul atol labs ldiv lround "
                           "lroundf lrint lrintf __builtin_clzl __builtin_ctzl "
                           "__builtin_popcountl");
}

static bool is_size(const struct slice *slice, const struct statement *statement,
                    const struct token *token)
{
    (void)slice;
    (void)statement;
    return token_is_one_of(token, "size_t ssize_t ptrdiff_t intptr_t uintptr_t SIZE_MAX sizeof");
}

static bool find(const struct slice *slice,
                 bool (*fits)(const struct slice *, const struct statement *, const struct token *),
                 struct frame *site)
{
    for (size_t i = 0; i < slice->count; i++) {
        const struct statement *statement = statement_at(slice, slice->members[i]);
        for (const struct token *token = statement->tokens; token < statement->end; token++) {
            if (!fits(slice, statement, token)) continue;
            *site = (struct frame){.line = token->line};
            text_copy(site->file, sizeof site->file,
                      words_at(&slice->program.files, statement->file));
            return true;
        }
    }
    return false;
}

bool slice_find_unordered_call(const struct slice *slice, struct frame *site)
{
    return find(slice, is_unordered_call, site);
}

bool slice_find_long(const struct slice *slice, struct frame *site)
{
    return find(slice, is_long, site);
}

bool slice_find_size(const struct slice *slice, struct frame *site)
{
    return find(slice, is_size, site);
}
