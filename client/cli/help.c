#include "cli/help.h"

#include "cli/shape.h"

static void list_options(FILE *out, option_set listed) {
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const option_spec *spec = &option_specs[i];
        if ((listed >> i & 1) != 0) {
            char form[64];
            snprintf(form, sizeof form, "%s%s %s %s", spec->alias != NULL ? spec->alias : "  ",
                     spec->alias != NULL ? "," : " ", spec->name,
                     spec->value != NULL ? spec->value : "");
            fprintf(out, "  %-28s %s\n", form, spec->help);
        }
    }
}

void help_overview(FILE *out, const command *const *commands, size_t count) {
    fputs("usage: collide [--server ADDRESS] COMMAND [ARGUMENTS]\n\n"
          "Loads, changes and questions the worlds of a Collide server.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < count; i++) {
        fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\nOptions, before or after the command:\n", out);
    list_options(out, COMMON_OPTIONS);
    fputs("\nExamples:\n"
          "  collided &\n"
          "  collide load level.glb --world arena\n"
          "  collide ray 0,10,0 0,-1,0 --world arena\n"
          "  collide put --help\n"
          "\nExit codes:\n"
          "  0 done, also when nothing was hit   4 no server, or no answer from it\n"
          "  1 the server refused                5 no such world, body or shape\n"
          "  2 a mistake on the command line     6 another client owns the world\n"
          "  3 a file cannot be read             7 a replay gave other results\n",
          out);
}

void help_usage(FILE *out, const command *which) {
    fprintf(out, "usage: collide %s%s%s", which->name, which->operands[0] != '\0' ? " " : "",
            which->operands);
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        if ((which->required >> i & 1) != 0) {
            fprintf(out, " %s %s", option_specs[i].name, option_specs[i].value);
        }
    }
    fputs(" [OPTIONS]\n", out);
}

void help_command(const command *which) {
    help_usage(stdout, which);
    printf("\n%s\nOptions:\n", which->details);
    list_options(stdout, (which->required | which->optional | COMMON_OPTIONS) & ~WITH(VERSION));
    if (which->takes_shapes) {
        printf("\nShapes:\n%s", shape_help);
    }
    printf("\nExamples:\n%s", which->examples);
}
