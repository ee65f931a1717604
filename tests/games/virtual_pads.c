/* Not a game: preloaded into the viewer, it plugs in two of SDL's virtual gamepads. The first holds
 * its stick to the right, and the second to the left with A pressed.
 *
 * -DUNPLUGS   the first is pulled out, stick and all, once there is a file called unplug
 */
#include <SDL2/SDL.h>
#include <dlfcn.h>
#include <unistd.h>

__attribute__((visibility("default"))) int SDL_PollEvent(SDL_Event *event)
{
    static SDL_Joystick *pads[2];
    static int polls;
    for (int i = 0; i < 2 && polls == 0; i++)
        pads[i] = SDL_JoystickOpen(SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER,
                                                             SDL_CONTROLLER_AXIS_MAX,
                                                             SDL_CONTROLLER_BUTTON_MAX, 0));
    /* By then the viewer has heard of them. */
    if (++polls == 20) {
        SDL_JoystickSetVirtualAxis(pads[0], SDL_CONTROLLER_AXIS_LEFTX, SDL_JOYSTICK_AXIS_MAX);
        SDL_JoystickSetVirtualAxis(pads[1], SDL_CONTROLLER_AXIS_LEFTX, SDL_JOYSTICK_AXIS_MIN);
        SDL_JoystickSetVirtualButton(pads[1], SDL_CONTROLLER_BUTTON_A, SDL_PRESSED);
    }
#ifdef UNPLUGS
    if (polls > 20 && access("unplug", F_OK) == 0 && SDL_NumJoysticks() == 2) {
        SDL_JoystickDetachVirtual(0);
        rename("unplug", "unplugged");
    }
#endif
    return ((int (*)(SDL_Event *))dlsym(RTLD_NEXT, "SDL_PollEvent"))(event);
}
