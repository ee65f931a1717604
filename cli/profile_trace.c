/* A profile in the Chrome trace format: a process for each build, and complete ("X") events.
 *
 * The events of one thread must nest, and a game's zone may outlast a tick. So ticks and hashes
 * have a thread of their own. It is written an event at a time, since a tree of them would be huge.
 */
#include <inttypes.h>
#include <string.h>

#include "cli/json_out.h"
#include "cli/profile.h"

enum { FLUSH_SIZE = 1 << 16 };

struct tracer {
    struct sink sink;
    struct problem *problem;
    struct buffer text;
    bool has_events, failed;
};

static void put_raw(struct tracer *tracer, const char *text)
{
    buffer_append(&tracer->text, text, strlen(text));
}

static void flush(struct tracer *tracer)
{
    if (!tracer->failed)
        tracer->failed = tracer->text.failed
                             ? !FAIL_MEMORY(tracer->problem)
                             : !tracer->sink.write(tracer->sink.context, tracer->text.data,
                                                   tracer->text.size, tracer->problem);
    tracer->text.size = 0;
}

static cJSON *new_event(const char *phase, const char *name, uint32_t build, uint32_t lane)
{
    cJSON *event = cJSON_CreateObject();
    json_put_text(event, "ph", phase);
    json_put_text(event, "name", name);
    json_put_number(event, "pid", build + 1);
    /* Viewers take a thread's number to be the only one in the whole trace. */
    json_put_number(event, "tid", 100 * (build + 1) + (lane == LANE_OF_TICKS ? 0 : lane + 1));
    return event;
}

static void put_event(struct tracer *tracer, cJSON *event)
{
    char *text = cJSON_PrintUnformatted(event);
    put_raw(tracer, tracer->has_events ? ",\n" : "\n");
    put_raw(tracer, text ? text : "");
    tracer->text.failed |= !text;
    tracer->has_events = true;
    cJSON_free(text);
    cJSON_Delete(event);
    if (tracer->text.size >= FLUSH_SIZE) flush(tracer);
}

static void put_name(struct tracer *tracer, const char *kind, const char *name, uint32_t build,
                     uint32_t lane)
{
    cJSON *event = new_event("M", kind, build, lane);
    json_put_text(cJSON_AddObjectToObject(event, "args"), "name", name);
    put_event(tracer, event);
}

static void put_microseconds(cJSON *event, const char *name, uint64_t ns)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%" PRIu64 ".%03" PRIu64, ns / 1000, ns % 1000);
    cJSON_AddRawToObject(event, name, digits);
}

static void put_build(struct tracer *tracer, const struct profile *profile, uint32_t build)
{
    const struct zone_log *log = profile->builds[build].zones;
    put_name(tracer, "process_name", build_name(profile, build), build, LANE_OF_TICKS);
    put_name(tracer, "thread_name", "ticks", build, LANE_OF_TICKS);
    for (uint32_t lane = 0; lane < log->lane_count; lane++)
        put_name(tracer, "thread_name", log->lanes[lane], build, lane);
    for (uint32_t i = 0; i < log->trace_count && !tracer->failed; i++) {
        const struct zone_span *span = &log->trace[i];
        bool is_own = span->lane == LANE_OF_TICKS;
        const char *name = !is_own                   ? log->names[span->name]
                           : span->name == SPAN_TICK ? "tick"
                                                     : "hash";
        cJSON *event = new_event("X", name, build, span->lane);
        json_put_text(event, "cat", is_own ? "simctl" : "zone");
        put_microseconds(event, "ts", span->start_ns - log->trace[0].start_ns);
        put_microseconds(event, "dur", span->end_ns - span->start_ns);
        if (is_own) json_put_number(cJSON_AddObjectToObject(event, "args"), "tick", span->tick);
        put_event(tracer, event);
    }
}

bool profile_write_trace(const struct profile *profile, struct sink sink, struct problem *problem)
{
    struct tracer tracer = {.sink = sink, .problem = problem};
    put_raw(&tracer, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    for (uint32_t build = 0; build < profile->def.build_count; build++)
        put_build(&tracer, profile, build);
    put_raw(&tracer, "\n]}\n");
    flush(&tracer);
    buffer_free(&tracer.text);
    return !tracer.failed;
}
