#include <string.h>

#include "base/text.h"
#include "cli/generate.h"
#include "netsim/network.h"
#include "run/builtin.h"

/* What a shell offers for a flag's value, or for an operand. */
struct offer {
    char words[512]; /* with spaces between them */
    bool files, folders;
};

static void offer_word(struct offer *offer, const char *word)
{
    text_append(offer->words, sizeof offer->words, "%s%s", *offer->words ? " " : "", word);
}

/* `value` is as the help shows it: "FILE", "N", "flat|heap". */
static struct offer offer_for_value(const char *value)
{
    static const char *const file_words[] = {"FILE", "PATH", "HEADER", "F.c", ".png", "[M]"};
    struct offer offer = {.folders = strncmp(value, "DIR", strlen("DIR")) == 0};
    if (strchr(value, '|') && !value[strspn(value, "abcdefghijklmnopqrstuvwxyz0123456789-_|")]) {
        offer_word(&offer, value);
        for (char *bar = offer.words; (bar = strchr(bar, '|')) != NULL;) *bar = ' ';
    }
    for (size_t i = 0; i < sizeof file_words / sizeof *file_words; i++)
        if (strstr(value, file_words[i])) offer.files = true;
    return offer;
}

static struct offer offer_for_flag(const struct flag *flag)
{
    struct offer offer = offer_for_value(flag->value);
    if (strcmp(flag->name, "--field") == 0) offer.files = false;
    if (strcmp(flag->name, "--sim") == 0) {
        for (size_t i = 0; builtin_at(i); i++) offer_word(&offer, builtin_at(i)->name);
        offer.files = true;
    }
    if (strcmp(flag->name, "--network") == 0) {
        for (size_t i = 0; network_profiles[i].name; i++)
            offer_word(&offer, network_profiles[i].name);
        offer.files = true;
    }
    return offer;
}

static struct offer offer_for_operand(const struct command *command)
{
    struct offer offer = offer_for_value(command->usage);
    offer.files = command->most_operands > 0 && !*offer.words && !offer.folders;
    return offer;
}

/* Inside single quotes. `quote` is how this shell writes one there. */
static void print_escaped(FILE *out, const char *text, const char *special, const char *quote)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs(quote, out);
        else
            fprintf(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

static void print_bash_offer(FILE *out, struct offer offer)
{
    fprintf(out, "words='%s' paths=%s ;;\n", offer.words,
            offer.files     ? "-f"
            : offer.folders ? "-d"
                            : "''");
}

static void print_bash_command(FILE *out, const struct command *command)
{
    const struct flag *flag = NULL;
    fprintf(out, "    %s)\n        flags='", command->name);
    for (size_t i = 0; (flag = command_flag(command, i)) != NULL; i++)
        fprintf(out, "%s%s", i ? " " : "", flag->name);
    fputs("'\n        case $previous in\n", out);
    for (size_t i = 0; (flag = command_flag(command, i)) != NULL; i++) {
        const char *brief = flag_short_name(flag);
        if (!flag->value) continue;
        fprintf(out, "        %s%s%s) ", brief ? brief : "", brief ? " | " : "", flag->name);
        print_bash_offer(out, offer_for_flag(flag));
    }
    fputs("        *) ", out);
    print_bash_offer(out, offer_for_operand(command));
    fputs("        esac\n        ;;\n", out);
}

void generate_bash(FILE *out, const struct command *const *commands)
{
    fputs("# shellcheck shell=bash\n# From `simctl generate bash`.\n_simctl() {\n"
          "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
          "    local command='' flags='' words='' paths='' word\n"
          "    # bash makes three words of --flag=value.\n"
          "    if [[ $current == = ]]; then\n        current=\n"
          "    elif [[ $previous == = ]]; then\n        previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
          "    fi\n"
          "    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
          "        [[ $command || $word == -* || $word == help ]] || command=$word\n"
          "    done\n"
          "    case $command in\n    '') flags='--help --version' words='help",
          out);
    for (size_t i = 0; commands[i]; i++) fprintf(out, " %s", commands[i]->name);
    fputs("' ;;\n", out);
    for (; *commands; commands++) print_bash_command(out, *commands);
    fputs("    esac\n"
          "    [[ $current == -* ]] && words=$flags paths=\n"
          "    mapfile -t COMPREPLY < <(\n"
          "        compgen -W \"$words\" -- \"$current\"\n"
          "        [[ $paths ]] && compgen \"$paths\" -- \"$current\"\n"
          "    )\n"
          "    [[ $paths ]] && compopt -o filenames 2>/dev/null\n"
          "    return 0\n"
          "}\ncomplete -F _simctl simctl\n",
          out);
}

static void print_zsh_offer(FILE *out, struct offer offer)
{
    if (*offer.words && offer.files)
        fprintf(out, "{compadd %s; _files}", offer.words);
    else if (*offer.words)
        fprintf(out, "(%s)", offer.words);
    else
        fputs(offer.files ? "_files" : offer.folders ? "_files -/" : " ", out);
}

static void print_zsh_flag(FILE *out, const struct flag *flag, const char *name)
{
    fprintf(out, " \\\n            '%s%s%s[", flag->repeats ? "*" : "", name,
            flag->value && name == flag->name ? "=" : "");
    print_escaped(out, flag->help, "\\[]", "'\\''");
    fputc(']', out);
    if (flag->value) {
        fputs(*flag->value == '[' ? "::" : ":", out);
        print_escaped(out, flag->value, "\\:", "'\\''");
        fputc(':', out);
        print_zsh_offer(out, offer_for_flag(flag));
    }
    fputc('\'', out);
}

void generate_zsh(FILE *out, const struct command *const *commands)
{
    fputs("#compdef simctl\n# From `simctl generate zsh`.\n_simctl() {\n"
          "    local -a choices=(\n",
          out);
    for (size_t i = 0; commands[i]; i++) {
        fprintf(out, "        '%s:", commands[i]->name);
        print_escaped(out, commands[i]->summary, "\\", "'\\''");
        fputs("'\n", out);
    }
    fputs("    )\n"
          "    if ((CURRENT == 2)) && [[ $PREFIX == -* ]]; then\n"
          "        compadd -- --help --version\n        return\n"
          "    elif ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
          "        _describe command choices\n        return\n"
          "    fi\n"
          "    shift words\n    ((CURRENT--))\n    case $words[1] in\n",
          out);
    for (; *commands; commands++) {
        const struct flag *flag = NULL;
        fprintf(out, "    %s)\n        _arguments -S :", (*commands)->name);
        for (size_t i = 0; (flag = command_flag(*commands, i)) != NULL; i++) {
            print_zsh_flag(out, flag, flag->name);
            if (flag_short_name(flag)) print_zsh_flag(out, flag, flag_short_name(flag));
        }
        if ((*commands)->most_operands > 0) {
            fputs(" \\\n            '*:argument:", out);
            print_zsh_offer(out, offer_for_operand(*commands));
            fputc('\'', out);
        }
        fputs("\n        ;;\n", out);
    }
    fputs(
        "    esac\n}\n# It is either loaded from fpath, or sourced.\n"
        "if [[ $funcstack[1] == _simctl ]]; then _simctl \"$@\"; else compdef _simctl simctl; fi\n",
        out);
}

static void print_fish_offer(FILE *out, struct offer offer)
{
    fputs(offer.files ? " -F" : " -f", out);
    if (*offer.words) fprintf(out, " -a '%s'", offer.words);
    if (offer.folders) fputs(" -a '(__fish_complete_directories)'", out);
}

static void print_fish_description(FILE *out, const char *text)
{
    fputs(" -d '", out);
    print_escaped(out, text, "\\", "\\'");
    fputs("'\n", out);
}

void generate_fish(FILE *out, const struct command *const *commands)
{
    fputs(
        "# From `simctl generate fish`.\n"
        "# Is this the command so far? A later word that is also a command's name does not count.\n"
        "function __simctl_in\n"
        "    set -l words (commandline -opc)[2..] ''\n"
        "    set words (string match -rv -- '^(-.*|help)$' $words)\n"
        "    test \"$words[1]\" = \"$argv[1]\"\n"
        "end\n"
        "complete -c simctl -n __simctl_in -f -l help -d 'list the commands'\n"
        "complete -c simctl -n __simctl_in -f -l version -d 'print the version'\n",
        out);
    for (; *commands; commands++) {
        const char *name = (*commands)->name;
        const struct flag *flag = NULL;
        fprintf(out, "\ncomplete -c simctl -n __simctl_in -f -a %s", name);
        print_fish_description(out, (*commands)->summary);
        struct offer operand = offer_for_operand(*commands);
        if (!operand.files) {
            fprintf(out, "complete -c simctl -n '__simctl_in %s'", name);
            print_fish_offer(out, operand);
            fputc('\n', out);
        }
        for (size_t i = 0; (flag = command_flag(*commands, i)) != NULL; i++) {
            fprintf(out, "complete -c simctl -n '__simctl_in %s' -l %s", name, flag->name + 2);
            if (flag_short_name(flag)) fprintf(out, " -s %s", flag_short_name(flag) + 1);
            if (flag->value) {
                fputs(" -r", out);
                print_fish_offer(out, offer_for_flag(flag));
            }
            print_fish_description(out, flag->help);
        }
    }
}
