/* The forms that C++ adds to those of c_types.c. */
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace game
{
inline namespace v2
{
enum class Team : std::uint8_t { Red, Blue = 200 };
enum class Debt : std::int64_t { Deep = -5000000000 };

struct Empty {
};

struct Body {
    std::int32_t id = 1;
    std::int8_t mass = 2;
};

struct Named {
    std::int16_t id = 3;
    std::int16_t tag = 4;
};

struct Unit : Empty, Body, Named {
    static int population;
    static constexpr int limit = 9;
    std::int8_t tag = 5;
};

template <typename Item, std::size_t Count> struct Pool {
    std::array<Item, Count> items;
};

template <int Number> struct Counter {
    std::int8_t count = Number;
};

struct Twice : Counter<6>, Counter<7> {
};

struct Actor {
    virtual void act();
    std::int32_t age = 8;
};

extern std::int32_t outside;

class World : public Actor
{
  public:
    struct Clock {
        std::uint32_t ticks = 9;
    };
    Clock clock;
    Unit unit;
    Twice twice;
    Empty empty;
    [[no_unique_address]] Empty weightless;
    Pool<std::int16_t, 2> pool{{10, 11}};
    std::array<std::array<std::uint8_t, 2>, 1> grid{{{12, 13}}};
    std::array<int, 0> none{};
    std::atomic<std::int32_t> counter{14};
    std::atomic<bool> ready{true};
    std::pair<std::int8_t, float> pair{15, 16.5F};
    Team team = Team::Blue;
    Debt debt = Debt::Deep;
    std::int32_t &reference = outside;
    std::int8_t Body::*field = &Body::mass;
    void (Actor::*method)() = nullptr;
    std::nullptr_t null = nullptr;
    char16_t glyph = 17;
};

struct Diamond : virtual Body {
};

std::int32_t outside;

void Actor::act()
{
    age++;
}
} // namespace v2
} // namespace game

#define SAMPLE(name) __attribute__((used, section(".sample." name)))

SAMPLE("world") game::World world;
SAMPLE("clock") game::World::Clock world_clock;
SAMPLE("pool") game::Pool<int, 3> pool{{1, 2, 3}};
SAMPLE("array") std::array<char, 2> letters{'a', 'b'};
game::Diamond diamond;
