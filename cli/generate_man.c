#include <string.h>

#include "base/version.h"
#include "cli/generate.h"

static void print_text(FILE *out, const char *text, size_t size)
{
    /* A line that starts with one of these would be a request. */
    if (*text == '.') fputs("\\&", out);
    for (const char *at = text; at < text + size; at++) {
        switch (*at) {
        case '\\': fputs("\\e", out); break;
        case '-': fputs("\\-", out); break;
        case '\'': fputs("\\(aq", out); break;
        case '`': fputs("\\(ga", out); break;
        case '~': fputs("\\(ti", out); break;
        case '^': fputs("\\(ha", out); break;
        default: fputc(*at, out);
        }
    }
}

static void print_lines(FILE *out, const char *prefix, const char *lines)
{
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        fputs(length ? prefix : ".sp", out);
        print_text(out, lines, length);
        fputc('\n', out);
        lines += length + (lines[length] == '\n');
    }
}

static void print_flag(FILE *out, const struct flag *flag)
{
    fputs(".TP\n", out);
    if (flag_short_name(flag)) fprintf(out, "\\fB\\%s\\fR, ", flag_short_name(flag));
    fputs("\\fB", out);
    print_text(out, flag->name, strlen(flag->name));
    if (flag->value) {
        fputs("\\fR \\fI", out);
        print_text(out, flag->value, strlen(flag->value));
    }
    fputs("\\fR\n", out);
    print_lines(out, "", flag->help);
}

static void print_command(FILE *out, const struct command *command)
{
    char prefix[64];
    snprintf(prefix, sizeof prefix, "\\fBsimctl %s\\fR ", command->name);
    fprintf(out, ".SS %s\n.nf\n", command->name);
    print_lines(out, prefix, command->usage);
    fputs(".fi\n.PP\n", out);
    print_lines(out, "", command->details);
    for (size_t i = 0; command_flag(command, i) != universal_flags; i++)
        print_flag(out, command_flag(command, i));
    fputs(".PP\nFor example:\n.PP\n.RS 4\n.EX\n", out);
    print_lines(out, "", command->examples);
    fputs(".EE\n.RE\n", out);
}

static void print_exit_codes(FILE *out)
{
    static const char *const meanings[] = {
        "all that was asked for was compared, and matched",
        "the game is at fault",
        "the call is wrong",
        "a file or game cannot be read, or the two do not belong together",
        "game code died, exited, or did not return",
        "the file is cut short or damaged, and all before that point matched",
        "simctl could not do its own part: a full disk, a missing tool"};
    for (int code = 0; code < (int)(sizeof meanings / sizeof *meanings); code++) {
        const char *separator = "";
        fprintf(out, ".TP\n.B %d\n", code);
        for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
            if (verdict_exit_code(verdict) != code) continue;
            fprintf(out, "%s\\fB%s\\fR", separator, verdict_name(verdict));
            separator = ", ";
        }
        fprintf(out, ": %s\n", meanings[code]);
    }
}

void generate_man(FILE *out, const struct command *const *commands)
{
    fputs(".TH SIMCTL 1 \"\" \"simctl " SIMCTL_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
          ".SH NAME\nsimctl \\- record and replay a deterministic game, and find its desyncs\n"
          ".SH SYNOPSIS\n\\fBsimctl\\fR \\fICOMMAND\\fR [\\fIFLAGS\\fR]\n.br\n"
          "\\fBsimctl \\-\\-version\\fR\n"
          ".SH DESCRIPTION\n"
          "simctl records a deterministic game's inputs, replays them headless, and proves\n"
          "tick by tick that the state is the same.\n"
          "When it is not, simctl names the tick, the field, the line and the cause.\n",
          out);
    for (const struct command *const *command = commands; *command; command++) {
        fprintf(out, ".TP 10\n.B %s\n", (*command)->name);
        print_lines(out, "", (*command)->summary);
    }
    fputs(".SH OPTIONS\nA flag's value follows a space or \\fB=\\fR.\nEvery command takes these:\n",
          out);
    for (const struct flag *flag = universal_flags; flag->name; flag++) print_flag(out, flag);
    fputs(".SH COMMANDS\n", out);
    for (; *commands; commands++) print_command(out, *commands);
    fputs(".SH ENVIRONMENT\n"
          ".TP\n.B NO_COLOR\nturns colour off\n"
          ".TP\n.B LIBRETRO_PATH\nfolders in which to look for libretro cores\n"
          ".TP\n.B SIMCTL_TOKEN\na bearer token for downloads and uploads\n"
          ".TP\n.B SIMCTL_HTTP_TIMEOUT\nthe seconds that one of those may take\n"
          ".TP\n.B TMPDIR\nholds scratch files\n"
          ".TP\n.B XDG_CACHE_HOME\nholds the cache, in place of \\fI\\(ti/.cache\\fR\n"
          ".SH FILES\n"
          ".TP\n.I simctl.json\n"
          "says where a project's games are; the nearest at or above the working folder\n"
          ".TP\n.I \\(ti/.cache/simctl\nbuilds and downloads; safe to delete\n"
          ".SH EXIT STATUS\n",
          out);
    print_exit_codes(out);
    fputs(".SH SEE ALSO\n"
          "The full manual and the examples are installed in \\fIshare/doc/simctl\\fR.\n"
          "\\fI<simctl/sim.h>\\fR says what a game provides.\n",
          out);
}
