/* Drives the calls of redig.h that take materials, JSON or a whole answer, for tests/c_recorder.rs, as C and as C++:
 * materials every|refusals|fields|limits|terrain PATH */
#include <float.h>
#include <locale.h>
#include <math.h>

#include "../../include/redig.h"

#define MUST(status, call) \
    if ((call) != (status)) return fprintf(stderr, "line %d\n", __LINE__), 1
#define OK(call) MUST(REDIG_OK, call)
#define INVALID(call) MUST(REDIG_INVALID, call)
/* An operation that is left out takes no answer, though the one before it would. */
#define LEFT_OUT(call) \
    OK(redig_undo(r)); \
    INVALID(call);     \
    INVALID(redig_saw_refused(r, 0))
#define COUNT(list) (sizeof(list) / sizeof *(list))

enum { AIR, STONE, GLASS, WATER, FERN, UNKNOWN };
static const redig_material palette[] = {{"stone", 0},
                                         {"glass", REDIG_NOT_OPAQUE},
                                         {"water", REDIG_NOT_OPAQUE | REDIG_NOT_PICKABLE | REDIG_MOVES},
                                         {"\"foug\xc3\xa8re\"", REDIG_NOT_CUBE}};
static const redig_cell low = {{-1, -2, -3}}, high = {{4, 5, 6}};
static const redig_point at = {{{0, 0, 0}}, {{1.5, -2.25, 3}}};
static const char *path;

static redig_status start(redig_recorder *r, redig_surface surface, const redig_material *materials, size_t count,
                          const char *meta) {
    const redig_world world = redig_default_world();
    const redig_options options = {surface, materials, count, meta};
    return redig_open_with(r, path, &world, &options);
}

static redig_answer filled(unsigned fields) {
    static const redig_cell chunks[] = {{{0, -1, 0}}, {{1, 0, 2}}};
    static const redig_key keys[] = {{NULL, 7}, {"orc", 0}};
    redig_answer a = redig_answer_with(fields);
    a.solid = a.hit = 1;
    a.density = 0.5;
    a.offset = -1.5;
    a.distance = 2.5;
    a.within = 0.125;
    a.point = at;
    a.normal = redig_dir(0, 1, 0);
    a.chunk = chunks[1];
    a.cell = low;
    a.before = high;
    a.material = GLASS;
    a.hex[0] = -1;
    a.hex[1] = 2;
    a.label = "fir";
    a.dirty = a.chunks = chunks;
    a.keys = keys;
    a.dirty_count = a.key_count = 2;
    a.chunk_count = 1;
    return a;
}

static int every(redig_recorder *r) {
    const float density[] = {0.5f, 0.5f, 0.5f, -8, 0, NAN};
    const uint16_t material[] = {STONE, FERN, FERN, AIR, AIR, AIR};
    const unsigned sample = REDIG_HAS_DENSITY | REDIG_HAS_SOLID | REDIG_HAS_OFFSET;
    const unsigned hit = REDIG_HAS_HIT | REDIG_HAS_DISTANCE | REDIG_HAS_POINT | REDIG_HAS_HEX;
    const redig_cell size = {{3, 1, 2}};
    redig_answer a;
    int i;

    OK(start(r, REDIG_CUBES, palette, COUNT(palette), "{\"game\": \"100% 'mine'\",\r\n \"version\": [1, 2.50]}\n"));
    OK(redig_sphere(r, at, 2, redig_paint(1)));
    OK(redig_sphere_of(r, at, 2, redig_paint(1), GLASS));
    OK(redig_box_of(r, at, redig_dir(1, 2, 3), redig_union(0.5), WATER));
    OK(redig_capsule_of(r, at, at, 2, redig_subtract(1), AIR));
    OK(redig_block_of(r, low, FERN));
    OK(redig_block_of(r, low, AIR));
    OK(redig_fill(r, low, high, GLASS));
    a = filled(REDIG_HAS_REFUSED | REDIG_HAS_DIRTY);
    OK(redig_saw(r, &a));
    a.dirty = NULL;
    OK(redig_expect(r, &a));
    a.fields = REDIG_HAS_REFUSED;
    for (i = REDIG_REFUSED; i <= REDIG_REFUSED_VOLUME_LIMIT; i++) {
        a.refused = (redig_refusal)i;
        OK(redig_saw(r, &a));
    }
    OK(redig_base_of(r, low, size, density, NULL));
    OK(redig_base_of(r, low, size, NULL, material));
    OK(redig_base_of(r, low, size, density, material));
    OK(redig_write(r, low, size, density, NULL));
    OK(redig_write(r, low, size, NULL, material));
    OK(redig_write(r, low, size, density, material));
    OK(redig_evaluate(r, at));
    a = filled(sample | REDIG_HAS_WITHIN);
    OK(redig_expect(r, &a));
    OK(redig_probe(r, low));
    a = filled(sample | REDIG_HAS_MATERIAL);
    OK(redig_saw(r, &a));
    OK(redig_ray(r, at, redig_dir(0, -1, 0), 50));
    a = filled(hit | REDIG_HAS_NORMAL | REDIG_HAS_CHUNK | REDIG_HAS_MATERIAL | REDIG_HAS_CELL | REDIG_HAS_BEFORE);
    OK(redig_saw(r, &a));
    OK(redig_hex_ray(r, at, redig_dir(0, -1, 0), 50));
    a = filled(hit | REDIG_HAS_PART | REDIG_HAS_LABEL);
    OK(redig_saw(r, &a));
    a.fields = REDIG_HAS_PART;
    for (i = REDIG_SIDE; i <= REDIG_CORNER; i++) {
        a.part = (redig_part)i;
        OK(redig_saw(r, &a));
    }
    OK(redig_named_leaf(r, "orc", at, redig_at(4, 5, 6)));
    OK(redig_remove_named_leaf(r, "7"));
    OK(redig_cull(r));
    a = filled(REDIG_HAS_CHUNKS | REDIG_HAS_KEYS);
    OK(redig_saw(r, &a));
    OK(redig_custom_json(r, "spawn", " [true, false, null, -0.5e+3, \"\\ud83c\\udf32\\n\\/\", [ ], { }] "));
    OK(redig_custom_json(r, "keys", "{\"a\": {\"b\": \"}\"}, \"b\": \"ab\", \"ab\": [{\"a\": 0}], \"\": 1}"));
    OK(redig_view_distance(r, 16, 24.5));
    OK(redig_save(r));
    OK(redig_crash(r));
    OK(redig_tool(r, "flatten", redig_ints(1, -2, 3), 2, "{\"height\": 4}"));
    OK(redig_tool(r, "smooth", redig_ints(0, 0, 0), 200, NULL));
    return 0;
}

static int wrong_worlds(redig_recorder *r) {
    static const char *const names[] = {NULL, "", "air", "stone", "a\n", "\x7f", "\xc2\x85", "\xe2\x80\xae", "\xff"};
    redig_material two[] = {{"stone", 0}, {"glass", 2 * REDIG_MOVES}};
    char name[122] = {0};
    size_t i;
    INVALID(start(r, REDIG_CUBES, two, 2, NULL));
    two[1].flags = 0;
    for (i = 0; i < COUNT(names); i++) {
        two[1].name = names[i];
        INVALID(start(r, REDIG_CUBES, two, 2, NULL));
    }
    memset(name, 'a', 121);
    two[1].name = name;
    INVALID(start(r, REDIG_CUBES, two, 2, NULL));
    INVALID(start(r, REDIG_CUBES, NULL, 1, NULL));
    INVALID(start(r, (redig_surface)3, NULL, 0, NULL));
    INVALID(start(r, REDIG_CUBES, NULL, 0, "{"));
    MUST(REDIG_IO, redig_block_of(r, low, AIR));
    return 0;
}

/* Only `undo` and the three queries may reach the log. */
static int refusals(redig_recorder *r) {
    static const char *const texts[] = {
        NULL, "", " ", "1 2", "1}}\n{\"clear\": {", "nul", "NaN", "01", "-", "1.", ".5", "1e", "1e+-2", "1,5", "'a'",
        "\"a", "\"\\", "\"\\x\"", "\"\\u12\"", "\"\\ud800\"", "\"\\udc00\\udc00\"", "\"\n\"", "\"\xff\"", "[", "[1,]",
        "[1}", "{1: 2}", "{\"a\"}", "{\"a\": 1,}", "{\"a\": 1, \"a\": 2}", "[{\"a\": {}, \"b\": 1, \"\\u0061\" : 2}]"};
    const double tolerances[] = {-1, NAN, INFINITY};
    const float density[] = {1, FLT_MIN};
    const uint16_t hollow[] = {STONE, AIR}, unknown[] = {STONE, UNKNOWN};
    const redig_cell size = {{2, 1, 1}};
    redig_answer a;
    size_t i;

    if (wrong_worlds(r)) return 1;
    OK(start(r, REDIG_CUBES, palette, COUNT(palette), NULL));
    LEFT_OUT(redig_sphere_of(r, at, 1, redig_add(1, 1), UNKNOWN));
    LEFT_OUT(redig_box_of(r, at, redig_dir(1, 1, 1), redig_union(1), AIR));
    LEFT_OUT(redig_capsule_of(r, at, at, 1, redig_paint(1), AIR));
    LEFT_OUT(redig_block_of(r, low, UNKNOWN));
    LEFT_OUT(redig_fill(r, low, high, UNKNOWN));
    LEFT_OUT(redig_base_of(r, low, size, NULL, NULL));
    LEFT_OUT(redig_base_of(r, low, size, NULL, unknown));
    LEFT_OUT(redig_write(r, low, size, density, hollow));
    LEFT_OUT(redig_write(r, low, redig_ints(2, 0, 1), density, NULL));
    for (i = 0; i < COUNT(texts); i++) {
        LEFT_OUT(redig_custom_json(r, "a", texts[i]));
    }

    OK(redig_probe(r, low));
    a = filled(0);
    INVALID(redig_saw(r, &a));
    a = filled(REDIG_HAS_WITHIN);
    INVALID(redig_expect(r, &a));
    a = filled(REDIG_HAS_SOLID | 2 * REDIG_HAS_WITHIN);
    INVALID(redig_saw(r, &a));
    a = filled(REDIG_HAS_MATERIAL);
    a.material = UNKNOWN;
    INVALID(redig_saw(r, &a));
    a = filled(REDIG_HAS_DENSITY | REDIG_HAS_WITHIN);
    for (i = 0; i < COUNT(tolerances); i++) {
        a.within = tolerances[i];
        INVALID(redig_saw(r, &a));
    }
    OK(redig_pick(r, 0, 0, REDIG_PICK_HEX));
    a = filled(REDIG_HAS_PART);
    a.part = (redig_part)(REDIG_CORNER + 1);
    INVALID(redig_saw(r, &a));
    OK(redig_cull(r));
    INVALID(redig_saw_chunks(r, NULL, 1));
    a = filled(REDIG_HAS_KEYS);
    a.key_count = REDIG_MAX_LIST + 1;
    INVALID(redig_saw(r, &a));
    a.key_count = 1;
    a.keys = NULL;
    INVALID(redig_saw(r, &a));
    return 0;
}

/* Tries each field alone, and prints a 1 for each that is taken, in the order of their bits. */
static void try_fields(redig_recorder *r) {
    unsigned bit;
    for (bit = 1; bit < REDIG_HAS_WITHIN; bit *= 2) {
        redig_answer a = filled(bit);
        a.material = STONE;
        putchar(redig_saw(r, &a) == REDIG_OK ? '1' : '0');
    }
    putchar('\n');
}

/* Standard input has a surface and a count of materials. */
static int fields(redig_recorder *r) {
    unsigned surface, count;
    if (scanf("%u %u", &surface, &count) != 2) return 1;
    OK(start(r, (redig_surface)surface, palette, count, NULL));
#define TRY(call) \
    OK(call);     \
    try_fields(r)
    TRY(redig_fill(r, low, high, STONE));
    TRY(redig_probe(r, low));
    TRY(redig_evaluate(r, at));
    TRY(redig_ray(r, at, redig_dir(0, -1, 0), 50));
    TRY(redig_hex_ray(r, at, redig_dir(0, -1, 0), 50));
    TRY(redig_pick(r, 0, 0, REDIG_PICK_TERRAIN));
    TRY(redig_pick(r, 0, 0, REDIG_PICK_HEX));
    TRY(redig_remove_named_leaf(r, "orc"));
    TRY(redig_cull(r));
    TRY(redig_custom_json(r, "a", "1"));
    return 0;
}

/* `depth` lists, one in another. */
static const char *nested(char *text, size_t depth) {
    memset(text, '[', depth);
    memset(text + depth, ']', depth);
    text[2 * depth] = '\0';
    return text;
}

/* A list and its items, which are `values` in all. */
static const char *zeros(char *text, size_t values) {
    size_t i;
    for (i = 1; i < values; i++) memcpy(text + 2 * i - 2, ",0]", 4);
    text[0] = '[';
    return text;
}

/* Each limit from both sides. */
static int limits(redig_recorder *r) {
    static char text[REDIG_MAX_TEXT + 2], names[REDIG_MAX_MATERIALS + 1][121];
    static redig_material many[REDIG_MAX_MATERIALS + 1];
    static uint16_t material[REDIG_MAX_SAMPLES];
    static float density[REDIG_MAX_SAMPLES];
    const redig_cell size = {{128, 64, 128}};
    const redig_key key = {text, 0};
    redig_answer a = redig_answer_with(REDIG_HAS_KEYS);
    size_t i;
    for (i = 0; i < COUNT(many); i++) {
        snprintf(names[i], sizeof names[i], i ? "%u" : "%0120u", (unsigned)i);
        many[i].name = names[i];
    }
    memset(text, ' ', REDIG_MAX_TEXT);
    text[0] = '1';
    INVALID(start(r, REDIG_SMOOTH, NULL, 0, text));
    INVALID(start(r, REDIG_SMOOTH, many, REDIG_MAX_MATERIALS + 1, NULL));
    OK(start(r, REDIG_SMOOTH, many, REDIG_MAX_MATERIALS, NULL));
    OK(redig_block_of(r, low, REDIG_MAX_MATERIALS));
    INVALID(redig_custom_json(r, "a", text));

    text[REDIG_MAX_TEXT] = ' ';
    INVALID(redig_named_leaf(r, text, at, at));
    INVALID(redig_remove_named_leaf(r, text));
    OK(redig_cull(r));
    a.keys = &key;
    a.key_count = 1;
    INVALID(redig_saw(r, &a));

    OK(redig_custom_json(r, "a", nested(text, REDIG_MAX_DEPTH)));
    INVALID(redig_custom_json(r, "a", nested(text, REDIG_MAX_DEPTH + 1)));
    OK(redig_custom_json(r, "a", zeros(text, REDIG_MAX_LIST)));
    INVALID(redig_custom_json(r, "a", zeros(text, REDIG_MAX_LIST + 1)));

    /* The first name is long, so these take too many bytes. */
    for (i = 0; i < COUNT(material); i++) material[i] = (uint16_t)(i % 2);
    INVALID(redig_write(r, low, size, NULL, material));
    /* Runs of two make the most values. */
    for (i = 0; i < COUNT(material); i++) {
        material[i] = (uint16_t)(2 + i / 2 % 2);
        density[i] = -(float)material[i];
    }
    OK(redig_base_of(r, low, size, density, material));
    INVALID(redig_base_of(r, low, redig_ints(REDIG_MAX_SAMPLES + 1, 1, 1), NULL, material));
    return 0;
}

/* 120 chunks of hills, with water in the valleys. */
static int terrain(redig_recorder *r) {
    uint16_t blocks[16 * 16 * 16];
    int chunk, i;
    OK(start(r, REDIG_CUBES, palette, COUNT(palette), NULL));
    for (chunk = 0; chunk < 120; chunk++) {
        const int x = chunk % 6 * 16, y = chunk / 6 % 4 * 16, z = chunk / 24 * 16;
        for (i = 0; i < 16 * 16 * 16; i++) {
            const int height = y + i / 16 % 16, top = 20 + abs((x + i % 16) % 22 - 11) + abs((z + i / 256) % 26 - 13);
            blocks[i] = height < top ? STONE : height == top ? GLASS : height < 30 ? WATER : AIR;
        }
        OK(redig_base_of(r, redig_ints(x, y, z), redig_ints(16, 16, 16), NULL, blocks));
    }
    return 0;
}

int main(int count, char **args) {
    static const struct {
        const char *name;
        int (*run)(redig_recorder *);
    } modes[] = {{"every", every}, {"refusals", refusals}, {"fields", fields}, {"limits", limits}, {"terrain", terrain}};
    redig_recorder r;
    size_t i;
    if (count != 3) return 2;
    setlocale(LC_NUMERIC, "");
    path = args[2];
    for (i = 0; i < COUNT(modes); i++) {
        if (!strcmp(args[1], modes[i].name)) return modes[i].run(&r) || redig_close(&r) != REDIG_OK;
    }
    return 2;
}
