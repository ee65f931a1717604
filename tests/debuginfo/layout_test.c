#include "debuginfo/inspect.h"

SUITE(dwarf_layout);

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const char c_fields[] = "letter char q\n"
                               "small i8 -2\n"
                               "byte u8 250\n"
                               "flag bool8 true\n"
                               "score i16 -300\n"
                               "big u64 72623859790382856\n"
                               "ratio f32 1.5\n"
                               "precise f64 -2.25\n"
                               "points[0].x i8 1\n"
                               "points[0].y i32 2\n"
                               "points[1].x i8 3\n"
                               "points[1].y i32 4\n"
                               "grid[0][0] i16 5\n"
                               "grid[0][1] i16 6\n"
                               "grid[1][0] i16 7\n"
                               "grid[1][1] i16 8\n"
                               "rows[0][0] u8 9\n"
                               "rows[0][1] u8 10\n"
                               "rows[0][2] u8 11\n"
                               "vector[0] f32 12\n"
                               "vector[1] f32 13\n"
                               "wave.real f32 14\n"
                               "wave.imag f32 15\n"
                               "mood u32 ANGRY\n"
                               "heading i32 LEFT\n"
                               "wide u64 HUGE_FLAG\n"
                               "tiny i8 TINY_LOW\n"
                               "ammo u5 19\n"
                               "lean i9 -200\n"
                               "alive bool1 true\n"
                               "facing i2 LEFT\n"
                               "squeezed.low u3 5\n"
                               "squeezed.across u31 1073741827\n"
                               "squeezed.longest u63 4611686018427387911\n"
                               "squeezed.whole u16 32769\n"
                               "squeezed.unaligned i32 -16\n"
                               "either.word u32 286331153\n"
                               "either.bytes[0] u8 17\n"
                               "either.bytes[1] u8 17\n"
                               "either.bytes[2] u8 17\n"
                               "either.bytes[3] u8 17\n"
                               "inner i16 18\n"
                               "both u16 4883\n"
                               "first u8 19\n"
                               "second u8 19\n"
                               "target pointer to 8\n"
                               "anything pointer to 0\n"
                               "callback pointer to 0\n"
                               "far i32 20\n";

static const char cpp_fields[] = "_vptr pointer to 8\n"
                                 "age i32 8\n"
                                 "clock.ticks u32 9\n"
                                 "unit.Body::id i32 1\n"
                                 "unit.mass i8 2\n"
                                 "unit.Named::id i16 3\n"
                                 "unit.Named::tag i16 4\n"
                                 "unit.tag i8 5\n"
                                 "twice.Counter::count i8 6\n"
                                 "twice.Counter#2::count i8 7\n"
                                 "pool.items[0] i16 10\n"
                                 "pool.items[1] i16 11\n"
                                 "grid[0][0] u8 12\n"
                                 "grid[0][1] u8 13\n"
                                 "counter i32 14\n"
                                 "ready bool8 true\n"
                                 "pair.first i8 15\n"
                                 "pair.second f32 16.5\n"
                                 "team u8 Blue\n"
                                 "debt i64 Deep\n"
                                 "reference pointer to 4\n"
                                 "field i64 4\n"
                                 "method.__pfn pointer to 0\n"
                                 "method.__delta i64 0\n"
                                 "null pointer to 0\n"
                                 "glyph u16 17\n";

/* Each build has a name of its own, so that none reads another's .dwo file. */
static const char *build_types(const char *compiler, const char *source)
{
    const char *output = format("%s.out", compiler);
    compile(format("%s -w -g -fno-eliminate-unused-debug-types -fPIC '%s' -o '%s'", compiler,
                   in_repo(format("tests/games/%s", source)), output));
    return output;
}

static void expect_fields(const char *file, const char *type_name, const char *sample,
                          const char *expected)
{
    const char *seen = list_fields(file, type_name, sample);
    size_t same = 0;
    for (size_t i = 0; seen[i] && seen[i] == expected[i]; i++)
        if (seen[i] == '\n') same = i + 1;
    cr_expect_str_eq(seen, expected, "%s of %s: wanted\n%.100s\nbut got\n%.300s", type_name, file,
                     expected + same, seen + same);
}

static void expect_c_fields(const char *compiler)
{
    expect_fields(build_types(compiler, "c_types.c"), "struct game", "game", c_fields);
}

Test(dwarf_layout, c_types_in_each_form_of_debug_info)
{
    static const char *const forms[] = {
        "-shared -gdwarf-2",
        "-shared -gdwarf-3",
        "-shared -gdwarf-4",
        "-shared -gdwarf-5 -O2",
        "-shared -gdwarf-5 -gdwarf64",
        "-shared -gdwarf-4 -fdebug-types-section",
        "-shared -gdwarf-5 -fdebug-types-section",
        "-shared -gdwarf-4 -gsplit-dwarf",
        "-shared -gdwarf-5 -gsplit-dwarf",
        "-shared -gz",
        "-c",
        "-c -gdwarf-4 -gz",
    };
    for (size_t i = 0; i < COUNT(forms); i++) {
        expect_c_fields(format("gcc %s", forms[i]));
        expect_c_fields(format("clang %s", forms[i]));
    }
    expect_c_fields("gcc -shared -gdwarf-2 -gstrict-dwarf");
    expect_c_fields("gcc -shared -O2 -flto");
    expect_c_fields("gcc -shared -gz=zlib-gnu");
}

Test(dwarf_layout, c_types_on_other_machines)
{
    static const char *const targets[] = {"i686", "arm", "aarch64", "s390x", "powerpc"};
    for (size_t i = 0; i < COUNT(targets); i++) {
        const char *compiler = format("clang -c -ffreestanding --target=%s-linux-gnu", targets[i]);
        /* clang picks the form of its bit-fields by the debugger. */
        expect_c_fields(format("%s -ggdb", compiler));
        expect_c_fields(format("%s -glldb", compiler));
    }
}

Test(dwarf_layout, atomics_take_the_room_that_the_compiler_gives_them)
{
    static const char *const compilers[] = {"gcc -c", "clang -c"};
    for (size_t i = 0; i < COUNT(compilers); i++) {
        const char *file = build_types(compilers[i], "c_types.c");
        assert_contains(list_fields(file, "struct atomics", "atomics"), "counter i32 21\n");
        assert_contains(list_fields(file, "struct atomics", "atomics"), "after i8 22\n");
        struct problem problem;
        struct layout layout;
        struct debuginfo *info = debuginfo_open(file, &problem);
        cr_assert(debuginfo_layout(info, "struct atomics", 0, &layout, &problem));
        const struct field *triples = layout_field(&layout, 2);
        cr_assert_eq(triples->offset + triples->size, layout_field(&layout, triples->end)->offset);
        layout_free(&layout);
        debuginfo_close(info);
    }
}

Test(dwarf_layout, long_double_has_its_machines_format)
{
    static const char *const formats[][2] = {
        {"x86_64", "f80"}, {"i686", "f80"}, {"aarch64", "f128"}, {"s390x", "f128"}, {"arm", "f64"}};
    for (size_t i = 0; i < COUNT(formats); i++) {
        const char *compiler =
            format("clang -c -ffreestanding --target=%s-linux-gnu", formats[i][0]);
        expect_fields(build_types(compiler, "c_types.c"), "struct wide_numbers", "wide",
                      format("extended %s -2.5\nafter i8 23\n", formats[i][1]));
    }
}

Test(dwarf_layout, numbers_too_wide_for_a_field_are_bytes)
{
    const char *file =
        build_types("clang -c -ffreestanding --target=x86_64-linux-gnu", "c_types.c");
    const char *expected = "";
    for (int i = 0; i < 16; i++) expected = format("%shuge[%d] u8\n", expected, i);
    for (int i = 0; i < 9; i++) expected = format("%sbits[%d] u8\n", expected, i);
    expect_fields(file, "struct opaque", NULL, expected);
}

Test(dwarf_layout, a_root_that_is_no_struct_is_wrapped_in_one)
{
    const char *file = build_types("gcc -c", "c_types.c");
    expect_fields(file, "buttons_t", "buttons", "value u16 24\n");
    expect_fields(file, "uint16_t", "buttons", "value u16 24\n");
    expect_fields(file, "row_t", "row", "value[0] u8 25\nvalue[1] u8 26\nvalue[2] u8 27\n");
    expect_fields(file, "enum mood", NULL, "value u32\n");
    assert_contains(list_fields(file, "either_t", "either"), "\nbytes[3] u8 28\n");
}

static void expect_cpp_fields(const char *compiler)
{
    const char *file = build_types(compiler, "cpp_types.cpp");
    expect_fields(file, "World", "world", cpp_fields);
    expect_fields(file, "struct World::Clock", "clock", "ticks u32 9\n");
    expect_fields(file, "Pool<int,3>", "pool", "items[0] i32 1\nitems[1] i32 2\nitems[2] i32 3\n");
    expect_fields(file, "std::array<char, 2>", "array", "value[0] char a\nvalue[1] char b\n");
    assert_contains(refusal(file, "Diamond", 0), "virtual base \"Body\"");
    assert_contains(refusal(file, "Diamond", 0), "describe");
}

Test(dwarf_layout, cpp_types_from_gcc)
{
    expect_cpp_fields("g++ -shared");
    expect_cpp_fields("g++ -shared -gdwarf-3");
    expect_cpp_fields("g++ -shared -fdebug-types-section");
    expect_cpp_fields("g++ -shared -gdwarf-4 -fdebug-types-section");
    expect_cpp_fields("g++ -shared -gsplit-dwarf");
    expect_cpp_fields("g++ -shared -O2 -flto");
}

Test(dwarf_layout, cpp_types_from_clang)
{
    expect_cpp_fields("clang++ -shared -fstandalone-debug");
    expect_cpp_fields("clang++ -shared -gdwarf-2");
    expect_cpp_fields("clang++ -shared -fdebug-types-section");
    expect_cpp_fields("clang++ -shared -gdwarf-4 -fdebug-types-section");
    expect_cpp_fields("clang++ -shared -gsplit-dwarf -fdebug-types-section");
}

Test(dwarf_layout, a_cpp_name_may_have_any_of_its_scopes)
{
    static const char *const compilers[] = {"g++ -shared", "clang++ -shared"};
    static const char *const names[] = {"class World", "game::World", "::game::World",
                                        "game::v2::World", "v2::World"};
    for (size_t i = 0; i < COUNT(compilers); i++) {
        const char *file = build_types(compilers[i], "cpp_types.cpp");
        for (size_t j = 0; j < COUNT(names); j++)
            expect_fields(file, names[j], "world", cpp_fields);
        assert_contains(refusal(file, "other::World", 0), "has no type");
        assert_contains(refusal(file, "::World", 0), "has no type");
    }
}

Test(dwarf_layout, anonymous_unions_get_a_name_only_where_their_members_clash)
{
    write_text("a.cpp", "struct A { union { int id; float mass; }; };\n"
                        "struct B { union { short id; }; };\n"
                        "struct C { union { bool alone; }; char own; };\n"
                        "struct World : A, B, C { union { char own; }; } world;\n");
    compile("g++ -g -c a.cpp");
    cr_assert_str_eq(list_fields("a.o", "World", NULL),
                     "A::id.id i32\nA::id.mass f32\n"
                     "B::id.id i16\nalone bool8\nC::own char\nown char\n");
}
