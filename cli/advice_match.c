/* The next command for a match that could not begin: the game refused it, or its host did. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/advice.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "os/paths.h"

enum { KEY_SIZE = 64 };

/* Copies the next run of letters, digits and underscores, and moves past it. */
static bool next_word(const char **text, char word[KEY_SIZE])
{
    while (**text && !isalnum((unsigned char)**text) && **text != '_') ++*text;
    const char *start = *text;
    while (isalnum((unsigned char)**text) || **text == '_') ++*text;
    snprintf(word, KEY_SIZE, "%.*s", (int)(*text - start), start);
    return *word != '\0';
}

/* Where a message first has a param's key as a word, or NULL. */
static const char *mention_of(const char *param, const char *message)
{
    char word[KEY_SIZE];
    size_t size = strcspn(param, "=");
    while (next_word(&message, word))
        if (strlen(word) == size && strncmp(word, param, size) == 0) return message;
    return NULL;
}

/* The param that a message mentions first, since a list of the right ones may follow. */
static const char *refused_param(const struct arguments *arguments, const char *message)
{
    const char *refused = NULL;
    const char *first = NULL;
    const char *param = NULL;
    for (size_t i = 0; (param = argument_at(arguments, "--param", i)) != NULL; i++) {
        const char *mention = mention_of(param, message);
        if (!mention || (first && first < mention)) continue;
        first = mention;
        refused = param;
    }
    return refused;
}

/* Adds the param again, if what follows its mention has a key that it may be a misspelling of. */
static void respell(const char *param, const char *message, struct report *report)
{
    char key[KEY_SIZE];
    char word[KEY_SIZE];
    char best[KEY_SIZE] = "";
    size_t size = strcspn(param, "=");
    snprintf(key, sizeof key, "%.*s", (int)size, param);
    struct suggestion suggestion = {.word = key};
    const char *rest = mention_of(param, message);
    while (next_word(&rest, word)) {
        /* Short words are close to anything, and a key is listed with a comma or last. */
        if (strlen(word) < 4 || (*rest && !strchr(",\"`", *rest)) || strcmp(word, key) == 0)
            continue;
        suggestion_offer(&suggestion, word);
        if (suggestion.best != word) continue;
        text_copy(best, sizeof best, word);
        suggestion.best = best;
    }
    if (!*best) return;
    report_next(report, "--param");
    report_next_word(report, path_format("%s%s", best, param + size).text);
}

/* The same call without the param that the game names, or without any if it names none. */
bool advise_params(const struct arguments *arguments, struct report *report)
{
    const char *message = report_problem(report)->message;
    const char *param = NULL;
    if (!is_because(report, REASON_GAME_REFUSED)) return false;
    /* The game's own words. */
    message += strcspn(message, ":");
    const char *refused = refused_param(arguments, message);
    const char *file = argument(arguments, NULL);
    if (!refused && file && is_named_as_text(file) && !ends_with(file, ".jsonl"))
        return report_next_edit(report, file, 0);
    if (!argument(arguments, "--param")) return false;
    options_repeat(arguments, arguments->command, (const char *[]){"--param", NULL}, report);
    for (size_t i = 0; refused && (param = argument_at(arguments, "--param", i)) != NULL; i++) {
        if (param == refused) continue;
        report_next(report, "--param");
        report_next_word(report, param);
    }
    if (refused) respell(refused, message, report);
    return true;
}

/* Where a host must listen for a peer that was given this address, which may be a port or "". */
static struct file_path listening_address(const char *address, const char *default_port)
{
    const char *colon = strrchr(address, ':');
    bool is_port = *address && strspn(address, "0123456789") == strlen(address);
    bool has_port = colon && !strchr(colon, ']');
    const char *port = is_port ? address : has_port ? colon + 1 : default_port;
    const char *host = *address == '[' ? "[::]" : "0.0.0.0";
    if (is_port || starts_with(address, "127.") || starts_with(address, "localhost"))
        host = "127.0.0.1";
    if (starts_with(address, "[::1]")) host = "[::1]";
    return path_format("%s:%s", host, port);
}

/* The command that starts a host which this peer could join. */
bool advise_hosting(const struct arguments *arguments, struct report *report)
{
    static const char *const dropped[] = {"--connect", "--discover", "--join", "--port", "--seat",
                                          "--local",   "--output",   "--html", NULL};
    bool is_silent = is_because(report, REASON_HOST_SILENT);
    bool plays = arguments->command == &play_command;
    const char *address = argument(arguments, plays ? "--join" : "--connect");
    const char *port = argument(arguments, plays ? "--port" : "--discover");
    if (!(is_silent || is_because(report, REASON_HOST_REFUSED)) || !(address || port)) return false;
    if (is_silent)
        result_note(&report->run.result,
                    "no host answered; run the next command on its machine first, and let that UDP "
                    "port through any firewall. A host that is given only a port hears only its "
                    "own machine");
    else
        result_note(&report->run.result, "the next command starts a host that fits this peer; run "
                                         "it on the host's machine");
    options_repeat(arguments, arguments->command, dropped, report);
    report_next(report, plays ? "--host --listen" : "--listen");
    report_next_word(report, listening_address(address ? address : "", port ? port : "7470").text);
    return true;
}
