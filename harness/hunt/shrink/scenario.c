#include "hunt/shrink/scenario.h"

#include <cjson/cJSON.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static void put_string(FILE *out, const char *text)
{
    cJSON *string = cJSON_CreateStringReference(text);
    char *quoted = string ? cJSON_PrintUnformatted(string) : NULL;
    fputs(quoted ? quoted : "null", out);
    cJSON_free(quoted);
    cJSON_Delete(string);
}

static void put_value(FILE *out, const struct value *value)
{
    if (value->kind == VALUE_TEXT || (value->kind == VALUE_FLOAT && !isfinite(value->real)))
        put_string(out, value->text);
    else
        fputs(strcmp(value->text, "-0") == 0 ? "-0.0" : value->text, out);
}

/* The way from the folder of `file` to `target`, so that the two can move together. */
static void append_way(char *way, size_t capacity, const char *file, const char *target)
{
    char folder[PATH_MAX];
    char from[PATH_MAX + 1];
    char to[PATH_MAX];
    const char *slash = strrchr(file, '/');
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash + 1 - file) : 0, file);
    if (!realpath(folder, from) || !realpath(target, to)) {
        text_append(way, capacity, "%s", target);
        return;
    }
    if (strcmp(from, "/") != 0) text_append(from, sizeof from, "/");
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/') shared = i + 1;
    /* Files that share only the root do not belong together. */
    if (shared == 1) {
        text_append(way, capacity, "%s", to);
        return;
    }
    if (!from[shared]) text_append(way, capacity, "./");
    for (const char *at = from + shared; (at = strchr(at, '/')) != NULL; at++)
        text_append(way, capacity, "../");
    text_append(way, capacity, "%s", to + shared);
}

static void put_match(FILE *out, const struct scenario_text_def *def)
{
    const struct header *header = &def->palette->header;
    const struct sim_ref *sim = def->expected ? def->faulty : &def->stage->sim;
    const char *params = header_text(header, TEXT_PARAMS);
    char way[2 * PATH_MAX] = "";
    fputs("{\n  \"description\": ", out);
    put_string(out, def->description);
    if (sim->kind == SIM_CORE || sim->kind == SIM_INSTALLED_CORE)
        text_copy(way, sizeof way, "libretro:");
    if (strchr(sim->name, '/'))
        append_way(way, sizeof way, def->path, sim->name);
    else
        text_append(way, sizeof way, "%s", sim->name);
    fputs(",\n  \"sim\": ", out);
    put_string(out, way);
    if (def->stage->content.path) {
        *way = '\0';
        append_way(way, sizeof way, def->path, def->stage->content.path);
        fputs(",\n  \"content\": ", out);
        put_string(out, way);
    }
    /* Many readers of JSON round a number past 2^53. */
    fprintf(out, header->seed >> 53 ? ",\n  \"seed\": \"%" PRIu64 "\"" : ",\n  \"seed\": %" PRIu64,
            header->seed);
    fprintf(out, ",\n  \"players\": %" PRIu32 ",\n  \"ticks\": %zu", def->tape->players,
            def->tape->ticks);
    if (*params && strcmp(params, "{}") != 0) fprintf(out, ",\n  \"params\": %s", params);
    fputs(",\n  \"bots\": false", out);
}

/* Goes over an input's fields that are not zero: to spell them, or to see what they leave out. */
struct spelling {
    const struct layout *layout;
    const uint8_t *bytes;
    uint8_t *unspelt;
    FILE *out;
    size_t count;
};

static bool spell_field(void *context, const struct place *place)
{
    struct spelling *spelling = context;
    const struct field *field = layout_field(spelling->layout, place->field);
    if (field->kind == FIELD_POINTER || field->size > 8 || !*place->path ||
        scalar_load(spelling->layout, field, spelling->unspelt + place->offset) == 0)
        return true;
    struct value value = value_read(spelling->layout, field, spelling->bytes + place->offset);
    if (value.kind == VALUE_FLOAT && isnan(value.real)) return true;
    scalar_store(spelling->layout, field, spelling->unspelt + place->offset, 0);
    if (!spelling->out) return true;
    fputs(spelling->count++ ? ", " : "", spelling->out);
    put_string(spelling->out, place->path);
    fputs(": ", spelling->out);
    put_value(spelling->out, &value);
    return true;
}

/* `out` may be NULL. Returns whether the fields are all of the input. */
static bool spell_fields(FILE *out, const struct layout *layout, const struct swatch *input)
{
    struct spelling spelling = {layout, input->bytes, malloc(input->size), out, 0};
    if (!spelling.unspelt) return false;
    memcpy(spelling.unspelt, input->bytes, input->size);
    path_each_scalar(layout, &(struct place){0}, spell_field, &spelling);
    bool is_whole = true;
    for (uint32_t i = 0; i < input->size; i++)
        if (spelling.unspelt[i]) is_whole = false;
    free(spelling.unspelt);
    return is_whole;
}

static void put_input(FILE *out, const struct scenario_text_def *def, const struct swatch *input)
{
    const struct header *header = &def->palette->header;
    const struct layout *layout = &header->input_layout;
    if (def->by_name && layout_count(layout) > 0 && input->size == header->input_size &&
        spell_fields(NULL, layout, input)) {
        fputs("\"set\": {", out);
        spell_fields(out, layout, input);
        fputc('}', out);
        return;
    }
    bool as_text = def->by_name && header->variable_input && swatch_is_text(input);
    fputs(as_text ? "\"text\": \"" : "\"bytes\": \"", out);
    for (uint32_t i = 0; i < input->size; i++) {
        int byte = input->bytes[i];
        if (as_text)
            fprintf(out, byte == '"' || byte == '\\' ? "\\%c" : "%c", byte);
        else
            fprintf(out, i ? " %02x" : "%02x", (unsigned)byte);
    }
    fputc('"', out);
}

static void open_item(FILE *out, const char *list, size_t earlier_items, uint32_t seat)
{
    if (earlier_items == 0) fprintf(out, ",\n  \"%s\": [", list);
    fprintf(out, "%s\n    {\"player\": %" PRIu32 ", ", earlier_items ? "," : "", seat);
}

static void put_inputs(FILE *out, const struct scenario_text_def *def)
{
    const struct tape *tape = def->tape;
    size_t count = 0;
    for (size_t row = 0; row < tape->ticks; row++) {
        for (uint32_t seat = 0; seat < tape->players; seat++) {
            size_t length = tape_press_length(tape, row, seat);
            if (length == 0) continue;
            open_item(out, "inputs", count++, seat);
            if (length == 1)
                fprintf(out, "\"tick\": %zu, ", row + 1);
            else
                fprintf(out, "\"from\": %zu, \"to\": %zu, ", row + 1, row + length);
            put_input(out, def, palette_swatch(def->palette, tape_row(tape, row)[seat]));
            fputc('}', out);
        }
    }
    if (count > 0) fputs("\n  ]", out);
}

static void put_seat_changes(FILE *out, const struct tape *tape, bool leaves)
{
    size_t count = 0;
    for (size_t row = 0; row < tape->ticks; row++) {
        for (uint32_t seat = 0; seat < tape->players; seat++) {
            bool was_absent = row > 0 && tape_row(tape, row - 1)[seat] == CELL_ABSENT;
            bool is_absent = tape_row(tape, row)[seat] == CELL_ABSENT;
            if (is_absent == was_absent || is_absent != leaves) continue;
            open_item(out, leaves ? "leaves" : "joins", count++, seat);
            fprintf(out, "\"tick\": %zu}", row + 1);
        }
    }
    if (count > 0) fputs("\n  ]", out);
}

bool scenario_text(const struct scenario_text_def *def, struct buffer *text)
{
    char *written = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&written, &size);
    if (!out) return false;
    put_match(out, def);
    put_inputs(out, def);
    put_seat_changes(out, def->tape, true);
    put_seat_changes(out, def->tape, false);
    if (def->expected) {
        fprintf(out, ",\n  \"expect\": [{\"tick\": %zu, \"fields\": {", def->tape->ticks);
        put_string(out, def->expected->path);
        fputs(": ", out);
        put_value(out, &def->expected->values[0]);
        fputs("}}]", out);
    }
    fputs("\n}\n", out);
    bool ok = fclose(out) == 0 && buffer_append(text, written, size);
    free(written);
    return ok;
}
