#include "cli/viewer/density.h"

#include <SDL2/SDL.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define STANDARD_DPI 96.0f

static bool find_function(void *library, const char *name, void *function)
{
    void *address = SDL_LoadFunction(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

/* Desktops publish their scale as Xft.dpi, which SDL 2 does not read. SDL has loaded Xlib already,
 * so the viewer need not link it. */
static float desktop_dpi(void)
{
    void *xlib = SDL_LoadObject("libX11.so.6");
    void *(*open_display)(const char *) = NULL;
    char *(*get_default)(void *, const char *, const char *) = NULL;
    int (*close_display)(void *) = NULL;
    void *display = NULL;
    float dpi = 0;
    if (xlib && find_function(xlib, "XOpenDisplay", &open_display) &&
        find_function(xlib, "XGetDefault", &get_default) &&
        find_function(xlib, "XCloseDisplay", &close_display) && (display = open_display(NULL))) {
        const char *text = get_default(display, "Xft", "dpi");
        if (text) dpi = strtof(text, NULL);
        close_display(display);
    }
    if (xlib) SDL_UnloadObject(xlib);
    return dpi;
}

float density_of_x11(void)
{
    if (strcmp(SDL_GetCurrentVideoDriver(), "x11") != 0) return 0;
    float dpi = desktop_dpi();
    if (dpi > 0) return dpi / STANDARD_DPI;
    return SDL_GetDisplayDPI(0, NULL, &dpi, NULL) == 0 ? floorf(2 * dpi / STANDARD_DPI) / 2 : 0;
}
