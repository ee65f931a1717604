#include "format/header.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/text.h"
#include "state/digest.h"

const char *header_text(const struct header *header, enum header_text which)
{
    return header->text[which] ? header->text[which] : "";
}

bool header_set_text(struct header *header, enum header_text which, const char *text)
{
    char *copy = text_clone(text);
    if (!copy) return false;
    free(header->text[which]);
    header->text[which] = copy;
    return true;
}

bool header_is_from_own_loop(const struct header *header)
{
    return *header_text(header, TEXT_FACTS) != '\0';
}

bool header_suits_sums(const struct header *header)
{
    return header->form >= FORM_DESCRIBED || header->state_size <= LARGE_IMAGE_SIZE;
}

const char *header_text_name(enum header_text which)
{
    static const char *const names[TEXT_COUNT] = {
        [TEXT_GAME] = "game",         [TEXT_VERSION] = "version",
        [TEXT_BUILD] = "build",       [TEXT_COMPILER] = "compiler",
        [TEXT_COMMIT] = "commit",     [TEXT_PLATFORM] = "platform",
        [TEXT_IDENTITY] = "identity", [TEXT_PARAMS] = "params",
        [TEXT_IGNORE] = "ignore",     [TEXT_CONTENT_NAME] = "content_name",
        [TEXT_FACTS] = "facts",
    };
    return names[which];
}

const char *state_form_name(enum state_form form)
{
    static const char *const names[FORM_COUNT] = {
        [FORM_FLAT] = "flat",
        [FORM_RAW] = "raw",
        [FORM_DESCRIBED] = "described",
        [FORM_SAVED] = "saved",
    };
    return names[form];
}

static bool within_limits(const struct header *header, struct problem *problem)
{
    if (header->players < 1 || header->players > MAX_PLAYERS)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "the number of seats is outside the limits of 1 to %u", MAX_PLAYERS);
    if (header->input_size > MAX_INPUT_SIZE)
        return FAIL(problem, VERDICT_UNUSABLE, "the input is past the limit of %u bytes",
                    MAX_INPUT_SIZE);
    if (header->state_size > MAX_STATE_SIZE)
        return FAIL(problem, VERDICT_UNUSABLE, "the state is past the limit of %u bytes",
                    MAX_STATE_SIZE);
    if (header->content_size > MAX_CONTENT_SIZE)
        return FAIL(problem, VERDICT_UNUSABLE, "the content is past the limit of %u bytes",
                    MAX_CONTENT_SIZE);
    for (enum header_text which = 0; which < TEXT_COUNT; which++)
        if (strlen(header_text(header, which)) > MAX_TEXT_SIZE)
            return FAIL(problem, VERDICT_UNUSABLE, "the header's %s is past the limit of %u bytes",
                        header_text_name(which), MAX_TEXT_SIZE);
    return true;
}

/* What layout_validate leaves open, but layout_decode would refuse. */
static bool enumerator_names_fit(const struct layout *layout)
{
    const struct enumerator *enumerators = BUFFER_ITEMS(layout->enumerators, struct enumerator);
    for (size_t i = 0; i < BUFFER_COUNT(layout->enumerators, struct enumerator); i++)
        if (strlen(layout_name(layout, enumerators[i].name)) > MAX_NAME_SIZE) return false;
    return true;
}

static bool layout_fits(const struct layout *layout, uint32_t size, const char *what,
                        struct problem *problem)
{
    if (!layout_validate(layout, problem)) return false;
    if (!enumerator_names_fit(layout))
        return FAIL(problem, VERDICT_UNUSABLE, "a name in a layout is past the limit of %u bytes",
                    MAX_NAME_SIZE);
    if (layout_count(layout) > 0 && layout_field(layout, 0)->size != size)
        return FAIL(problem, VERDICT_UNUSABLE, "the %s's layout is not as large as the %s", what,
                    what);
    return true;
}

bool header_validate(const struct header *header, struct problem *problem)
{
    if (!within_limits(header, problem)) return false;
    if (!isfinite(header->tick_rate) || header->tick_rate < 0)
        return FAIL(problem, VERDICT_UNUSABLE, "the tick rate is negative or not finite");
    if ((unsigned)header->form >= FORM_COUNT)
        return FAIL(problem, VERDICT_UNUSABLE, "the state's form needs a newer simctl");
    if (header->form == FORM_FLAT && layout_count(&header->state_layout) == 0)
        return FAIL(problem, VERDICT_UNUSABLE, "the state is flat but has no layout");
    return layout_fits(&header->state_layout, header->state_size, "state", problem) &&
           layout_fits(&header->input_layout, header->input_size, "input", problem);
}

bool header_copy(struct header *copy, const struct header *header)
{
    *copy = *header;
    memset(copy->text, 0, sizeof copy->text);
    memset(&copy->input_layout, 0, sizeof copy->input_layout);
    bool copied = layout_copy(&copy->state_layout, &header->state_layout) &&
                  layout_copy(&copy->input_layout, &header->input_layout);
    for (enum header_text which = 0; copied && which < TEXT_COUNT; which++)
        copied = header_set_text(copy, which, header->text[which]);
    if (!copied) header_free(copy);
    return copied;
}

void header_free(struct header *header)
{
    for (int which = 0; which < TEXT_COUNT; which++) free(header->text[which]);
    layout_free(&header->state_layout);
    layout_free(&header->input_layout);
    memset(header, 0, sizeof *header);
}
