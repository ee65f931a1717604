/* Turns what a message asks for into a command. What it takes from the message is only ever a file
 * that exists, a flag that the command has, or a word close to one that the user typed. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/advice.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "os/paths.h"

enum { WORD_SIZE = 64, MOST_ASKED = 2 };

/* "game.lua:12: ..." */
static bool edit_script(const char *sim, const char *message, struct report *report)
{
    if (!sim || !ends_with(sim, ".lua")) return false;
    struct file_path mark = path_format("%s:", base_name(sim));
    const char *at = strstr(message, mark.text);
    uint64_t line = at ? strtoull(at + strlen(mark.text), NULL, 10) : 0;
    return line > 0 && report_next_edit(report, sim, line);
}

bool advise_editing(const struct arguments *arguments, struct report *report)
{
    const char *message = report_problem(report)->message;
    const char *mark = strstr(message, ": line ");
    /* Nobody writes a shard's result by hand. */
    if (!mark || arguments->command == &merge_command)
        return edit_script(argument(arguments, "--sim"), message, report);
    uint64_t line = strtoull(mark + strlen(": line "), NULL, 10);
    const char *content = argument(arguments, "--content");
    /* A game knows its content by no name. */
    if (content && starts_with(message, "the game's `open` failed"))
        return report_next_edit(report, content, line);
    return report_next_edit(report, path_format("%.*s", (int)(mark - message), message).text, line);
}

static bool is_misspelling(const char *word, const char *meant, const char *message)
{
    struct suggestion suggestion = {.word = word};
    suggestion_offer(&suggestion, meant);
    return suggestion.best && strcmp(word, meant) != 0 && strstr(message, word);
}

bool advise_spelling(char *const *words, struct report *report)
{
    const char *message = report_problem(report)->message;
    const char *hint = strstr(message, "; did you mean ");
    char meant[WORD_SIZE];
    if (!hint) return false;
    hint += strlen("; did you mean ");
    text_copy(meant, sizeof meant, hint + strspn(hint, "`\""));
    meant[strcspn(meant, "`\"?")] = '\0';
    size_t wrong = 0;
    while (words[wrong] && !is_misspelling(words[wrong], meant, message)) wrong++;
    if (!words[wrong]) return false;
    report_next(report, "simctl");
    for (size_t i = 0; words[i]; i++)
        if (strcmp(words[i], "--json") != 0)
            report_next_word(report, i == wrong ? meant : words[i]);
    return true;
}

bool advise_recording(char *const *words, struct report *report)
{
    const char *message = report_problem(report)->message;
    if (!ends_with(message, "` needs a recording") &&
        strcmp(message, "none of these files is a recording") != 0)
        return false;
    report_next(report, "simctl %s RECORDING", words[0]);
    for (size_t i = 1; words[i]; i++)
        if (strcmp(words[i], "--json") != 0) report_next_word(report, words[i]);
    return true;
}

/* The flag that `text` starts with, if the command takes it with a value. */
static const struct flag *flag_at(const struct command *command, const char *text)
{
    char name[WORD_SIZE];
    text_copy(name, sizeof name, text);
    name[strspn(name, "-abcdefghijklmnopqrstuvwxyz")] = '\0';
    const struct flag *flag = flag_named(command, strcmp(name, "-o") == 0 ? "--output" : name);
    return flag && flag->value ? flag : NULL;
}

/* "say where to write, with -o FILE" */
bool advise_adding_flags(const struct arguments *arguments, struct report *report)
{
    const char *message = report_problem(report)->message;
    const char *asked[MOST_ASKED + 1] = {0};
    size_t count = 0;
    if (strstr(message, " go with ") || strstr(message, " goes with ")) return false;
    for (const char *at = message; count < MOST_ASKED && (at = strstr(at, " with -")) != NULL;) {
        at += strlen(" with ");
        const struct flag *flag = flag_at(arguments->command, at);
        if (flag && !argument_at(arguments, flag->name, 1)) asked[count++] = flag->name;
    }
    if (count > 0) options_repeat(arguments, arguments->command, asked, report);
    for (size_t i = 0; i < count; i++)
        report_next(report, "%s %s", strcmp(asked[i], "--output") == 0 ? "-o" : asked[i],
                    flag_named(arguments->command, asked[i])->value);
    return count > 0;
}
