#include "shrink/forge.h"

#include "format/writer.h"
#include "intake/recording.h"

const char *forge(const char *flags, const char *fault)
{
    /* Even a cached build runs the preprocessor, and a test asks for the same few many times. */
    static struct {
        const char *flags, *module;
    } built[32];
    const char *all = format("-O0 -pthread %s '-DFAULT=%s'", flags, fault);
    size_t at = 0;
    while (built[at].flags && strcmp(built[at].flags, all) != 0) at++;
    cr_assert_lt(at + 1, sizeof built / sizeof *built);
    if (!built[at].flags) built[at].module = build_game("tests/games/forge.c", all);
    built[at].flags = all;
    return built[at].module;
}

void record_forge(const char *flags, const char *path)
{
    bool commands = strstr(flags, "COMMANDS");
    bool raw = strstr(flags, "RAW");
    const char *light = commands ? "\"text\": \"please light it\""
                        : raw    ? "\"bytes\": \"05 07 00 00 02\""
                                 : "\"set\": {\"tool\": \"TOOL_TORCH\"}";
    const char *pull = commands ? "\"text\": \"now pull hard\""
                       : raw    ? "\"bytes\": \"7f 07\""
                                : "\"set\": {\"lever\": 127}";
    write_text("match.json", format("{\"players\": 4, \"ticks\": 900, \"bots\": true, \"inputs\": ["
                                    "{\"player\": 2, \"from\": 300, \"to\": 310, %s},"
                                    "{\"player\": 3, \"from\": 700, \"to\": 720, %s}],"
                                    "\"leaves\": [{\"player\": 1, \"tick\": 400}]}",
                                    light, pull));
    assert_verdict(simctl("record match.json --sim %s -o %s", forge(flags, ""), path), "pass");
}

void copy_from_tick(const char *from, int tick, const char *to)
{
    struct recording in;
    struct output out;
    struct problem problem;
    cr_assert(recording_open(&in, from, &problem) && output_open(&out, to, &problem));
    struct writer *writer =
        writer_open(&(struct writer_def){.sink = output_sink(&out)}, in.header, &problem);
    for (bool ended = false; !ended;) {
        const struct entry *next = recording_next(&in, &problem);
        cr_assert(next && recording_unpack(&in, &problem));
        struct entry entry = *next;
        ended = entry.kind == ENTRY_END;
        if (entry.tick < (uint64_t)tick && entry.kind != ENTRY_PATH) continue;
        if (entry.tick < (uint64_t)tick) entry.tick = (uint64_t)tick;
        if (entry.tick == (uint64_t)tick && entry.kind == ENTRY_TICK) entry.kind = ENTRY_START;
        cr_assert(writer_put(writer, &entry, &problem), "%s", problem.message);
    }
    cr_assert(output_commit(&out, false, &problem));
    writer_free(writer);
    output_close(&out);
    recording_close(&in);
}
