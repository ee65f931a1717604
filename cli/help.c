#include <string.h>

#include "base/text.h"
#include "cli/command.h"

enum { HELP_COLUMN = 25, WIDTH = 100 };

static void print_lines(FILE *out, const char *prefix, const char *lines)
{
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        fprintf(out, "  %s%.*s\n", prefix, (int)length, lines);
        lines += length + (lines[length] == '\n');
    }
}

/* Goes on from HELP_COLUMN, and returns there wherever a word would not fit. */
static void print_wrapped(FILE *out, const char *text)
{
    while (strlen(text) > WIDTH - HELP_COLUMN) {
        const char *space = memrchr(text, ' ', WIDTH - HELP_COLUMN + 1);
        if (!space) break;
        fprintf(out, "%.*s\n%*s", (int)(space - text), text, HELP_COLUMN, "");
        text = space + 1;
    }
    fprintf(out, "%s\n", text);
}

static void print_flags(FILE *out, const struct command *command)
{
    const struct flag *flag = NULL;
    for (size_t i = 0; (flag = command_flag(command, i)) != NULL; i++) {
        char form[64] = "";
        if (flag_short_name(flag)) text_append(form, sizeof form, "%s, ", flag_short_name(flag));
        text_append(form, sizeof form, "%s %s", flag->name, flag->value ? flag->value : "");
        if (strlen(form) > HELP_COLUMN - 3)
            fprintf(out, "  %s\n%*s", form, HELP_COLUMN, "");
        else
            fprintf(out, "  %-*s ", HELP_COLUMN - 3, form);
        print_wrapped(out, flag->help);
    }
}

void help_for_command(FILE *out, const struct command *command)
{
    char prefix[64] = "";
    text_append(prefix, sizeof prefix, "simctl %s ", command->name);
    fputs("Usage:\n", out);
    print_lines(out, prefix, command->usage);
    fprintf(out, "\n%s\n\nFlags:\n", command->details);
    print_flags(out, command);
    fputs("\nExamples:\n", out);
    print_lines(out, "", command->examples);
}

void help_for_program(FILE *out, const struct command *const *commands)
{
    fputs(
        "simctl records a deterministic game's inputs, replays them headless, and proves tick by\n"
        "tick that the state is the same.\n\nUsage:\n  simctl COMMAND [FLAGS]\n\nCommands:\n",
        out);
    for (; *commands; commands++)
        fprintf(out, "  %-9s %s\n", (*commands)->name, (*commands)->summary);
    fputs("\nExit codes:\n"
          "  0 pass   1 diverged, invariant, findings   2 usage   3 unusable\n"
          "  4 crashed, hung   5 truncated   6 error\n"
          "\nExamples:\n"
          "  simctl record --sim derelict --players 4 -o match.simrec\n"
          "  simctl replay match.simrec\n"
          "  simctl new tanks && make -C tanks check\n"
          "\n`simctl COMMAND --help` says more; `simctl --version` gives the version.\n",
          out);
}
