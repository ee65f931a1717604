#include "recorder/input_adapter.h"

#include <inttypes.h>
#include <string.h>

enum { ALIGNMENT = 64 };

static size_t slot_size(const struct input_adapter *adapter)
{
    return (adapter->build->input_size / ALIGNMENT + 1) * (size_t)ALIGNMENT;
}

static bool open_input_converter(struct input_adapter *adapter, const struct header *recorded,
                                 bool exact, struct result *result)
{
    struct converter *converter = &adapter->converter;
    char name[PATH_SIZE];
    if (!converter_init(converter, &recorded->input_layout, &adapter->build->input_layout, NULL,
                        &result->problem)) {
        problem_prefix(&result->problem, "in the input, ");
        return false;
    }
    adapter->converts = true;
    for (size_t i = 0; i < BUFFER_COUNT(converter->only_from, uint32_t); i++) {
        converter_name_unmatched(converter, true, i, name, sizeof name);
        if (exact)
            return FAIL(&result->problem, VERDICT_UNUSABLE,
                        "the recording has the input field %s, which this build lacks; `simctl "
                        "record --from` carries the others over",
                        name);
        result_note(result, "the input field %s is dropped, since this build lacks it", name);
    }
    for (size_t i = 0; i < BUFFER_COUNT(converter->only_to, uint32_t); i++) {
        converter_name_unmatched(converter, false, i, name, sizeof name);
        result_note(result, "the input field %s stays zero, since the recording lacks it", name);
    }
    return (buffer_append_zeros(&adapter->inputs, adapter->players * sizeof(simctl_input)) &&
            buffer_append_zeros(&adapter->bytes,
                                adapter->players * slot_size(adapter) + ALIGNMENT)) ||
           FAIL_MEMORY(&result->problem);
}

bool input_adapter_open(struct input_adapter *adapter, const struct header *recorded,
                        const struct header *build, bool exact, struct result *result)
{
    *adapter = (struct input_adapter){.build = build, .players = recorded->players};
    if (recorded->variable_input != build->variable_input)
        return FAIL(&result->problem, VERDICT_UNUSABLE,
                    "the recording's inputs are of %s size, and this build's are not",
                    recorded->variable_input ? "variable" : "fixed");
    adapter->checks_size = build->variable_input && build->input_size < recorded->input_size;
    if (build->variable_input) return true;
    if (layout_count(&recorded->input_layout) > 0 && layout_count(&build->input_layout) > 0)
        return layout_equal(&recorded->input_layout, &build->input_layout) ||
               open_input_converter(adapter, recorded, exact, result);
    return recorded->input_size == build->input_size ||
           FAIL(&result->problem, VERDICT_UNUSABLE,
                "this build's input has %" PRIu32 " bytes and the recording's %" PRIu32
                ", and without `input_type` and debug info on both sides their fields cannot be "
                "matched",
                build->input_size, recorded->input_size);
}

static void explain_misfit(const struct input_adapter *adapter, const uint8_t *input, uint32_t seat,
                           struct misfit misfit, struct problem *problem)
{
    const struct layout *layout = adapter->converter.from;
    problem_set(
        problem, VERDICT_DIVERGED,
        "seat %" PRIu32 "'s input %s is %s, which this build's type cannot hold", seat,
        place_of(layout, misfit.from_field, misfit.from_offset).path,
        value_read(layout, layout_field(layout, misfit.from_field), input + misfit.from_offset)
            .text);
}

const simctl_input *input_adapter_run(struct input_adapter *adapter, const simctl_input *inputs,
                                      struct problem *problem)
{
    for (uint32_t seat = 0; adapter->checks_size && seat < adapter->players; seat++) {
        if (inputs[seat].size <= adapter->build->input_size) continue;
        problem_set(problem, VERDICT_DIVERGED,
                    "seat %" PRIu32 "'s input has %" PRIu32 " bytes, more than this build takes",
                    seat, inputs[seat].size);
        return NULL;
    }
    if (!adapter->converts) return inputs;
    simctl_input *converted = BUFFER_ITEMS(adapter->inputs, simctl_input);
    uint8_t *slot = adapter->bytes.data + (ALIGNMENT - (uintptr_t)adapter->bytes.data % ALIGNMENT);
    for (uint32_t seat = 0; seat < adapter->players; seat++, slot += slot_size(adapter)) {
        struct misfit misfit;
        converted[seat] = (simctl_input){
            .data = slot, .size = adapter->build->input_size, .absent = inputs[seat].absent};
        memset(slot, 0, adapter->build->input_size);
        if (inputs[seat].absent ||
            converter_run(&adapter->converter, inputs[seat].data, slot, &misfit))
            continue;
        explain_misfit(adapter, inputs[seat].data, seat, misfit, problem);
        return NULL;
    }
    return converted;
}

void input_adapter_free(struct input_adapter *adapter)
{
    converter_free(&adapter->converter);
    buffer_free(&adapter->inputs);
    buffer_free(&adapter->bytes);
}
