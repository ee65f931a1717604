/* Hashing a described state with no copy, which is how belt is replayed. */
#include <dlfcn.h>

#include "recorder/imager.h"
#include "support/support.h"

SUITE(described_shortcut);

static const char *variant(const char *name, int from)
{
    return build_game("tests/games/ordered.c", format("-DVARIANT='\"%s\"' -DFROM=%d", name, from));
}

Test(described_shortcut, it_changes_no_verdict)
{
    assert_verdict(simctl("record --sim %s --ticks 40 -o a.simrec", variant("", 0)), "pass");
    assert_verdict(simctl("replay a.simrec --sim %s", variant("", 0)), "pass");
    assert_verdict(simctl("replay a.simrec --sim %s", variant("order nan", 10)), "pass");
    assert_verdict(simctl("replay a.simrec --sim %s", variant("open", 10)), "unusable");
    struct outcome outcome = simctl("replay a.simrec --sim %s", variant("path", 10));
    assert_verdict(outcome, "pass");
    assert_member(outcome, "skipped.0.what", "wind");
    outcome = simctl("replay a.simrec --sim %s", variant("value", 10));
    assert_member(outcome, "tick", "10");
    assert_member(outcome, "fields.0.path", "land[7].heights[9999]");
}

struct played {
    const simctl_sim_def *def;
    uint32_t state[80000];
};

static bool describe(void *context, simctl_visitor *visitor)
{
    struct played *played = context;
    played->def->describe(NULL, played->state, visitor);
    return true;
}

Test(described_shortcut, it_is_taken_for_small_and_large_images_and_refuses_a_wrong_hash)
{
    static struct played played;
    static struct result result;
    static const struct header header = {.form = FORM_DESCRIBED};
    void *module = dlopen(variant("", 0), RTLD_NOW);
    played.def = ((const simctl_sim_def *(*)(void))dlsym(module, "simctl_sim"))();
    struct subject subject = {.build = &header, .context = &played, .describe = describe};
    for (int size = 0; size < 2; size++) {
        struct imager imager;
        cr_assert(imager_open(&imager, subject, &header, false, &result));
        cr_assert(imager_take(&imager, 0, NULL));
        uint64_t hash = imager.hash;
        size_t image_size = imager.size;
        cr_assert(imager_take(&imager, 1, &hash));
        cr_assert(!imager.image && imager.hash == hash && imager.size == image_size);
        cr_assert(imager_take(&imager, 2, &(uint64_t){hash + 1}));
        cr_assert(imager.image && imager.hash == hash);
        imager_free(&imager);
        for (int tick = 0; tick < 25; tick++) played.def->tick(NULL, played.state, NULL);
    }
}
