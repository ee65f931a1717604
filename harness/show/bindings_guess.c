/* Bindings for an input that nobody has written any for, from what its fields are called. */
#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "show/bindings.h"

enum { MOST_FIELDS = 64 };

struct guess {
    const char *pattern; /* for the whole path */
    const char *controls;
};

#define FIRE "space mouse-left pad-righttrigger pad-a"
#define USE "e mouse-right pad-x"
#define SWAP "q pad-y"

static const struct guess axes[] = {
    {"*@(cursor|mouse|pointer|target)*@(x|\\[0\\])", "cursor-x"},
    {"*@(cursor|mouse|pointer|target)*@(y|\\[1\\])", "cursor-y"},
    {"*@(aim|look)*@(x|\\[0\\])", "mouse-x pad-rightx"},
    {"*@(aim|look)*@(y|\\[1\\])", "mouse-y pad-righty"},
    {"*right*@(x|\\[0\\])", "pad-rightx"},
    {"*right*@(y|\\[1\\])", "pad-righty"},
    {"@(?(*[._])?(d)x|*@(move|stick|dir|axis)*@(x|\\[0\\])|*@(steer|turn|horizontal)*)",
     "-a d -left right pad-leftx -pad-dpleft pad-dpright"},
    {"@(?(*[._])?(d)y|*@(move|stick|dir|axis)*@(y|\\[1\\])|*vertical*)",
     "-w s -up down pad-lefty -pad-dpup pad-dpdown"},
    {"*@(throttle|thrust|accel)*", "w -s up -down pad-righttrigger -pad-lefttrigger"},
    {NULL, NULL}};

static const struct guess buttons[] = {
    {"?(*[._])@(up|forward|thrust)", "w up pad-dpup -pad-lefty"},
    {"?(*[._])@(down|back|backward)", "s down pad-dpdown pad-lefty"},
    {"?(*[._])left", "a left pad-dpleft -pad-leftx"},
    {"?(*[._])right", "d right pad-dpright pad-leftx"},
    {"*@(fire|shoot|attack)*", "f mouse-left pad-righttrigger pad-b"},
    {"*jump*", "space pad-a"},
    {"@(?(*[._])use|*@(interact|action)*)", USE},
    {"*@(swap|switch)*", SWAP},
    {"*reload*", "r pad-leftshoulder"},
    {"*@(run|sprint|dash|boost)*", "left-shift pad-lefttrigger"},
    {"?(*[._])a", "k x pad-b"},
    {"?(*[._])b", "j z pad-a"},
    {"?(*[._])x", "i pad-y"},
    {"?(*[._])y", "u pad-x"},
    {"?(*[._])start", "return pad-start"},
    {"?(*[._])select", "right-shift pad-back"},
    {"?(*[._])l", "q pad-leftshoulder"},
    {"?(*[._])r", "e pad-rightshoulder"},
    {"?(*[._])l2", "pad-lefttrigger"},
    {"?(*[._])r2", "pad-righttrigger"},
    {"?(*[._])l3", "pad-leftstick"},
    {"?(*[._])r3", "pad-rightstick"},
    {NULL, NULL}};

static const char bit_sets[] = "@(*@(button|btn|keys|flags|bits|actions|mask)*|bytes\\[0\\]|)";
static const char *const bit_controls[] = {FIRE,
                                           USE,
                                           SWAP,
                                           "r pad-b",
                                           "left-shift pad-lefttrigger",
                                           "f pad-leftshoulder",
                                           "c pad-rightshoulder",
                                           "return pad-start"};

struct guessing {
    struct bindings *bindings;
    const char *spare_keys;
    uint32_t fields;
};

static bool is_called(const char *path, const char *pattern)
{
    return fnmatch(pattern, path, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

static const char *look_up(const struct guess *guesses, const char *path)
{
    while (guesses->pattern && !is_called(path, guesses->pattern)) guesses++;
    return guesses->controls;
}

static void add(struct bindings *bindings, struct binding binding, const char *controls)
{
    char names[128];
    char *rest = NULL;
    text_copy(names, sizeof names, controls);
    for (char *name = strtok_r(names, " ", &rest); name; name = strtok_r(NULL, " ", &rest))
        binding_add_control(&binding, name);
    buffer_append(&bindings->list, &binding, sizeof binding);
}

static void add_spare(struct guessing *guessing, const struct place *place, double value)
{
    const char key[] = {*guessing->spare_keys, '\0'};
    if (!*key) return;
    guessing->spare_keys++;
    add(guessing->bindings, (struct binding){.place = *place, .kind = BIND_VALUE, .number = value},
        key);
}

static void add_axis(struct bindings *bindings, const struct place *place, const char *controls)
{
    const struct field *field = layout_field(&bindings->layout, place->field);
    struct binding binding = {.place = *place, .number = binding_full_scale(field)};
    if (strncmp(controls, "cursor", 6) == 0 || is_called(place->path, "?(*[._])d[xy]")) {
        binding.number = 1;
    } else if (field->kind != FIELD_FLOAT && !field->is_signed && field->size <= 2) {
        binding.middle = 1u << ((field->bit_size ? field->bit_size : 8 * field->size) - 1);
        binding.number = binding.middle - 1;
    }
    add(bindings, binding, controls);
}

static bool guess_field(void *context, const struct place *place)
{
    struct guessing *guessing = context;
    struct bindings *bindings = guessing->bindings;
    const struct field *field = layout_field(&bindings->layout, place->field);
    const struct enumerator *enumerators = layout_enumerators(&bindings->layout, field);
    bool is_flag = field->kind == FIELD_BOOL || field->bit_size == 1;
    const char *axis = is_flag || enumerators ? NULL : look_up(axes, place->path);
    const char *button = enumerators ? NULL : look_up(buttons, place->path);
    uint32_t bits = field->bit_size ? field->bit_size : 8;
    if (field->kind == FIELD_POINTER || is_called(place->path, "*@(unused|reserved|padding)*"))
        return true;
    if (axis) {
        add_axis(bindings, place, axis);
    } else if (!is_flag && field->kind != FIELD_FLOAT && is_called(place->path, bit_sets)) {
        for (uint32_t bit = 0; bit < bits && bit < 8; bit++)
            add(bindings, (struct binding){.place = *place, .kind = BIND_BITS, .number = 1u << bit},
                bit_controls[bit]);
    } else if (button) {
        add(bindings, (struct binding){.place = *place, .kind = BIND_VALUE, .number = 1}, button);
    } else if (!enumerators) {
        add_spare(guessing, place, 1);
    } else {
        for (uint32_t i = 0; i < field->enumerator_count; i++)
            if (enumerators[i].value != 0) add_spare(guessing, place, (double)enumerators[i].value);
    }
    return ++guessing->fields < MOST_FIELDS;
}

void bindings_guess(struct bindings *bindings)
{
    struct guessing guessing = {bindings, "1234567890", 0};
    path_each_scalar(&bindings->layout, &(struct place){0}, guess_field, &guessing);
}
