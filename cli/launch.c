/* Hands a command over to simctl-view, so that simctl itself never loads SDL. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/window_commands.h"
#include "os/paths.h"
#include "os/words.h"

static void launch(const struct arguments *arguments, struct report *report)
{
    struct problem *problem = report_problem(report);
    const struct argument *list = BUFFER_ITEMS(arguments->list, struct argument);
    struct words words = {0};
    struct file_path viewer = path_format("%ssimctl-view", own_folder().text);
    const char *program = viewer.text;

    words_add(&words, "%s", program);
    words_add(&words, "%s", arguments->command->name);
    for (size_t i = 0; i < BUFFER_COUNT(arguments->list, struct argument); i++) {
        if (list[i].flag) words_add(&words, "%s", list[i].flag->name);
        if (list[i].flag && *list[i].value) words_add(&words, "%s", list[i].value);
    }
    words_add(&words, "--");
    for (size_t i = 0; argument_at(arguments, NULL, i); i++)
        words_add(&words, "%s", argument_at(arguments, NULL, i));

    errno = ENOMEM;
    if (!words.list.failed) execvp(program, BUFFER_ITEMS(words.list, char *));
    if (errno == ENOENT)
        problem_set(problem, VERDICT_ERROR,
                    "`%s` needs %s, which was not built; install libsdl2-dev, libsdl2-ttf-dev, "
                    "libfontconfig-dev and libpng-dev, and run make again",
                    arguments->command->name, program);
    else
        problem_set(problem, VERDICT_ERROR, "cannot start %s: %s", program, strerror(errno));
    words_free(&words);
}

void run_view(const struct arguments *arguments, struct report *report)
{
    launch(arguments, report);
}

void run_play(const struct arguments *arguments, struct report *report)
{
    launch(arguments, report);
}
