#include "matrix/table_source.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/limits.h"
#include "os/files.h"
#include "os/output.h"
#include "run/game.h"

struct errand {
    const struct table_def *def;
    struct output scratch;
};

/* Where a field is, as a C expression. */
struct spot {
    const char *parent, *separator;
    int depth;
};

static const char *const kind_names[FIELD_KIND_COUNT] = {"INT",     "BOOL",  "CHAR",   "FLOAT",
                                                         "POINTER", "ARRAY", "STRUCT", "UNION"};

/* Only a pointer into the state needs its target's size, and another's type may be incomplete. */
static bool may_point_inside(const struct layout *layout, const struct field *pointer)
{
    for (uint32_t i = 0; pointer->target_size > 0 && i < layout_count(layout); i++)
        if (layout_field(layout, i)->size == pointer->target_size) return true;
    return false;
}

static void print_scalar(FILE *out, const struct layout *layout, const struct field *field,
                         const char *place, int depth)
{
    const char *name = layout_name(layout, field->name);
    const char *kind = kind_names[field->kind];
    if (field->kind == FIELD_POINTER && may_point_inside(layout, field))
        fprintf(out, "SIMCTL_POINTER(table, \"%s\", %s);\n", name, place);
    else
        fprintf(out, "SIMCTL_%s(table, \"%s\", %s, %s);\n",
                field->bit_size             ? "BITS"
                : field->kind <= FIELD_CHAR ? "INTEGER"
                                            : "FIELD",
                name, kind, place);
    const struct enumerator *enumerators = layout_enumerators(layout, field);
    for (uint32_t i = 0; i < field->enumerator_count; i++)
        fprintf(out, "%*stable->enumerator(table, \"%s\", (int64_t)UINT64_C(%#" PRIx64 "));\n",
                4 * depth, "", layout_name(layout, enumerators[i].name),
                (uint64_t)enumerators[i].value);
}

/* A part that has no expression of its own: a half of a complex number, a byte of a wide integer, a
 * class's hidden pointer. */
static void print_part(FILE *out, const char *name, enum field_kind kind, const char *whole,
                       const char *offset, const char *size)
{
    fprintf(
        out,
        "table->field(table, \"%s\", SIMCTL_FIELD_%s, (const volatile char *)&%s + %s, %s, 0);\n",
        name, kind_names[kind], whole, offset, size);
}

static bool is_complex(const struct layout *layout, uint32_t index)
{
    const struct field *field = layout_field(layout, index);
    return index > 0 && field->kind == FIELD_STRUCT && field->end == index + 3 &&
           field[1].kind == FIELD_FLOAT && field[1].size * 2 == field->size &&
           strcmp(layout_name(layout, field[1].name), "real") == 0 &&
           strcmp(layout_name(layout, field[2].name), "imag") == 0;
}

static void print_field(FILE *out, const struct layout *layout, uint32_t index, struct spot spot);

static bool is_optional(const struct layout *layout, uint32_t index)
{
    FOR_EACH_MEMBER (member, layout, index)
        if (strcmp(layout_name(layout, layout_field(layout, member)->name), OPTIONAL_FLAG) == 0)
            return true;
    return false;
}

static void print_named(FILE *out, const struct layout *layout, uint32_t index, const char *place,
                        int depth);

/* An empty std::optional may not be looked into. In each C++ library its value comes first. */
static void print_optional_part(FILE *out, const struct layout *layout, uint32_t member,
                                const char *whole, int depth)
{
    if (layout_field(layout, member)->offset > 0)
        print_part(out, OPTIONAL_FLAG, FIELD_BOOL, whole, path_format("sizeof *%s", whole).text,
                   "1");
    else
        print_named(out, layout, member,
                    path_format("(*(decltype(&*%s))(const void *)&%s)", whole, whole).text, depth);
}

static void print_members(FILE *out, const struct layout *layout, uint32_t index, struct spot spot)
{
    const struct field *whole = layout_field(layout, index);
    const char *object = strcmp(spot.separator, "->") == 0 ? "*root" : spot.parent;
    struct file_path half = path_format("sizeof(%s) / 2", object);
    FOR_EACH_MEMBER (member, layout, index) {
        const struct field *field = layout_field(layout, member);
        const char *name = layout_name(layout, field->name);
        if (field->size == 0) continue;
        fprintf(out, "%*s", 4 * spot.depth, "");
        bool is_byte = whole->kind == FIELD_ARRAY && field->kind == FIELD_INT && field->size == 1 &&
                       !field->is_signed && field->enumerator_count == 0;
        if (is_byte)
            print_part(out, "", FIELD_INT, object, "0", "1");
        else if (is_optional(layout, index))
            print_optional_part(out, layout, member, object, spot.depth);
        else if (is_complex(layout, index))
            print_part(out, name, FIELD_FLOAT, object, field->offset ? half.text : "0", half.text);
        else if (strcmp(name, "_vptr") == 0 && field->offset == 0)
            print_part(out, name, FIELD_POINTER, object, "0", "sizeof(void *)");
        else
            print_field(out, layout, member, spot);
    }
}

static void print_named(FILE *out, const struct layout *layout, uint32_t index, const char *place,
                        int depth)
{
    const struct field *field = layout_field(layout, index);
    if (field_is_scalar(field)) {
        print_scalar(out, layout, field, place, depth);
        return;
    }
    fprintf(out, "SIMCTL_FIELD(table, \"%s\", %s, %s);\n", layout_name(layout, field->name),
            kind_names[field->kind], place);
    print_members(out, layout, index,
                  (struct spot){place, field->kind == FIELD_ARRAY ? "[0]" : ".", depth + 1});
    fprintf(out, "%*stable->end(table);\n", 4 * depth, "");
}

static void print_field(FILE *out, const struct layout *layout, uint32_t index, struct spot spot)
{
    const char *name = layout_name(layout, layout_field(layout, index)->name);
    if (*name || strcmp(spot.separator, "[0]") == 0) {
        print_named(out, layout, index,
                    path_format("%s%s%s", spot.parent, spot.separator, name).text, spot.depth);
        return;
    }
    fputs("table->field(table, \"\", SIMCTL_FIELD_UNION, NULL, 0, 0);\n", out);
    print_members(out, layout, index, (struct spot){spot.parent, spot.separator, spot.depth + 1});
    fprintf(out, "%*stable->end(table);\n", 4 * spot.depth, "");
}

static void print_function(FILE *out, const char *which, const char *type,
                           const struct layout *layout)
{
    fprintf(out, "\nvoid simctl_%s_fields(simctl_table *table, const void *scratch)\n{\n", which);
    if (layout_count(layout) > 1) {
        fprintf(out, "    const %s *root = (const %s *)scratch;\n", type, type);
        print_members(out, layout, 0, (struct spot){"root", "->", 1});
    } else {
        fputs("    (void)table;\n    (void)scratch;\n", out);
    }
    fputs("}\n", out);
}

static void write_table(void *context, struct watch *watch)
{
    struct errand *errand = context;
    struct problem *problem = &watch->result.problem;
    struct game game;
    FILE *out = NULL;
    bool is_loaded = game_load(&game, errand->def->sim, watch);
    if (is_loaded && game.build.form == FORM_RAW)
        problem_set(problem, VERDICT_UNUSABLE,
                    "%s has no debug info for its state: set `state_type`, and build with -g",
                    errand->def->sim->name);
    else if (is_loaded)
        out = file_create(errand->scratch.path, problem);
    if (out) {
        fputs("/* A field table from `simctl layout`. Write it again when a field is added, "
              "removed or\n"
              " * renamed. It has to see the game's types. In C++, compile it with\n"
              " * -fno-access-control if any member is private. */\n#include <simctl/layout.h>\n",
              out);
        for (size_t i = 0; i < words_count(errand->def->includes); i++)
            fprintf(out, "%s#include \"%s\"\n", i ? "" : "\n", words_at(errand->def->includes, i));
        print_function(out, "state", game.module.def.state_type, &game.build.state_layout);
        print_function(out, "input", game.module.def.input_type, &game.build.input_layout);
        file_finish(out, errand->scratch.path, problem);
    }
    game_free(&game);
}

bool table_source(const struct table_def *def, struct buffer *text, struct run *run)
{
    struct errand errand = {.def = def};
    struct problem *problem = &run->result.problem;
    if (output_open_scratch(&errand.scratch, problem))
        child_run(&(struct child_def){.work = write_table,
                                      .context = &errand,
                                      .timeout_s = def->timeout_s},
                  run);
    bool is_written = problem->verdict == VERDICT_PASS &&
                      file_read(errand.scratch.path, MAX_CONTENT_SIZE, text, problem);
    output_close(&errand.scratch);
    return is_written;
}
