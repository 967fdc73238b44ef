/* Drives redig.h for tests/c_recorder.rs, as C and as C++: record every|numbers|limits|flood PATH */
#include <float.h>
#include <locale.h>
#include <math.h>

#include "../../include/redig.h"

#define MUST(status, call) \
    if ((call) != (status)) return fprintf(stderr, "line %d\n", __LINE__), 1
#define OK(call) MUST(REDIG_OK, call)

/* A game may spell out every field and every mode, so a new one would fail its build under -Wall -Wextra -Werror. */
static int spelled_out(void) {
    const redig_world world = {16, REDIG_FLAT, 0.5, 0, {{0, 0, 0}}, 1, {7, 8}, 0};
    const redig_brush brush = {REDIG_UNION, -10, 2};
    switch (brush.mode) {
    case REDIG_ADD:
    case REDIG_SUBTRACT: return 0;
    case REDIG_UNION: break;
    }
    return world.chunk == redig_default_world().chunk;
}

static int every(redig_recorder *r) {
    const float density[] = {0.1f, -8};
    const redig_cell chunks[] = {{{0, -1, 0}}, {{INT64_MIN, 0, 2}}}, low = {{-1, -2, -3}}, high = {{4, 5, INT64_MAX}};
    const uint64_t keys[] = {7, UINT64_MAX};
    const redig_column bare = {{1, -2}, 3, {0, 0}, NULL, 0, 0}, planted = {{0, 0}, 1.5, {0.25, -1}, "fir", 1, 2};
    const redig_point at = redig_at(1.5, -2.25, 3), to = redig_from(redig_ints(INT64_MAX, -3, 3), 1.25, 0.25, -0.5);
    redig_view view = redig_default_view(at);
    view.depth = REDIG_REVERSED;

    MUST(REDIG_INVALID, redig_saw_refused(r, 1));
    OK(redig_limits(r, 5, 6.5, 1e21));
    OK(redig_sphere(r, at, NAN, redig_add(-INFINITY, INFINITY)));
    OK(redig_saw_refused(r, 1));
    OK(redig_box(r, at, redig_dir(1, 2, 3), redig_union(0.5)));
    OK(redig_capsule(r, at, to, 2, redig_subtract(1)));
    OK(redig_block(r, low, 1));
    OK(redig_saw_dirty(r, chunks, 2));
    MUST(REDIG_INVALID, redig_saw_hit(r, 1));
    MUST(REDIG_INVALID, redig_base(r, low, redig_ints(1 << 20, INT64_MAX, 2), density));
    MUST(REDIG_INVALID, redig_saw_dirty(r, chunks, 2));
    OK(redig_base(r, low, redig_ints(1, 2, 1), density));
    OK(redig_undo(r));
    OK(redig_clear(r));
    OK(redig_reopen(r));
    OK(redig_mark(r, low, high));
    OK(redig_load(r, low, high));
    OK(redig_unload(r, low, high));
    OK(redig_saw_dirty(r, NULL, 0));
    OK(redig_camera(r, &view));
    OK(redig_frame(r, 1, 2, UINT64_MAX));
    MUST(REDIG_INVALID, redig_saw_refused(r, 0));
    OK(redig_settle(r));
    OK(redig_probe(r, low));
    OK(redig_note(r, "\"caf\xc3\xa9\" 100% \\ \n \xff\xed\xa0\x80 \xf0\x9f\x8c\xb2\xe2\x82"));
    OK(redig_saw_density(r, -0.125));
    OK(redig_saw_solid(r, 0));
    OK(redig_ray(r, at, redig_dir(0, -1, 0), 50));
    OK(redig_saw_hit(r, 22.026));
    OK(redig_hex_ray(r, at, redig_dir(1, 0, 0), 9));
    OK(redig_saw_hex(r, -1, 2));
    OK(redig_pick(r, 640, 0.5, REDIG_PICK_HEX));
    OK(redig_saw_miss(r));
    OK(redig_leaf(r, 7, at, to));
    OK(redig_remove_leaf(r, UINT64_MAX));
    OK(redig_overlap(r, at, to));
    OK(redig_saw_keys(r, keys, 2));
    OK(redig_cull(r));
    OK(redig_saw_chunks(r, chunks, 1));
    OK(redig_tile(r, &bare));
    OK(redig_tile(r, &planted));
    OK(redig_custom(r, "spawn", "{orc"));
    return 0;
}

/* A sphere for each line of standard input: a cell, and the bits of an offset and of a radius. */
static int numbers(redig_recorder *r) {
    int64_t cell;
    uint64_t bits[2];
    double values[2];
    while (scanf("%" SCNd64 " %" SCNu64 " %" SCNu64, &cell, &bits[0], &bits[1]) == 3) {
        memcpy(values, bits, sizeof values);
        OK(redig_sphere(r, redig_from(redig_ints(cell, 0, 0), values[0], 0, 0), values[1], redig_add(1, 1)));
    }
    return 0;
}

/* Each limit from both sides, with the longest numbers. */
static int limits(redig_recorder *r) {
    static char text[REDIG_MAX_TEXT + 2];
    static float density[REDIG_MAX_SAMPLES];
    static redig_cell chunks[REDIG_MAX_LIST + 1];
    const redig_cell corner = {{INT64_MIN, INT64_MIN, INT64_MIN}};
    const redig_column tile = {{INT64_MIN, INT64_MIN}, -DBL_MAX, {-DBL_MAX, -DBL_MAX}, text, -DBL_MAX, -DBL_MAX};
    size_t i;
    for (i = 0; i < REDIG_MAX_SAMPLES; i++) density[i] = -FLT_MAX;
    for (i = 0; i < REDIG_MAX_LIST; i++) chunks[i] = corner;

    OK(redig_frame(r, 1, REDIG_MAX_DELAY, 1));
    OK(redig_base(r, corner, redig_ints(REDIG_MAX_SAMPLES, 1, 1), density));
    MUST(REDIG_INVALID, redig_saw_dirty(r, chunks, REDIG_MAX_LIST + 1));
    OK(redig_saw_dirty(r, chunks, REDIG_MAX_LIST));
    MUST(REDIG_INVALID, redig_frame(r, 1, REDIG_MAX_DELAY + 1, 1));
    MUST(REDIG_INVALID, redig_saw_refused(r, 1));

    OK(redig_undo(r));
    memset(text, '"', 6 << 20);
    MUST(REDIG_INVALID, redig_note(r, text));
    memset(text, 0xff, 6 << 20);
    MUST(REDIG_INVALID, redig_note(r, text));
    OK(redig_saw_refused(r, 0));

    memset(text, 'a', REDIG_MAX_TEXT);
    OK(redig_tile(r, &tile));
    MUST(REDIG_INVALID, redig_custom(r, "a", text));
    MUST(REDIG_INVALID, redig_saw_refused(r, 1));
    text[REDIG_MAX_TEXT] = 'a';
    MUST(REDIG_INVALID, redig_tile(r, &tile));
    MUST(REDIG_INVALID, redig_saw_refused(r, 1));
    return 0;
}

/* Records until a write fails, and then nothing may succeed. */
static int flood(redig_recorder *r) {
    int64_t x = 0;
    while (redig_block(r, redig_ints(x, 0, 0), 1) == REDIG_OK) x++;
    MUST(REDIG_IO, redig_settle(r));
    MUST(REDIG_IO, redig_saw_miss(r));
    MUST(REDIG_IO, redig_close(r));
    MUST(REDIG_IO, redig_undo(r));
    return r->error == 0;
}

int main(int count, char **args) {
    redig_recorder r;
    redig_world world = redig_default_world();
    if (count != 3 || !spelled_out()) return 2;
    setlocale(LC_NUMERIC, "");
    printf("%.1f", 0.5);
    world.chunk = 1;
    MUST(REDIG_INVALID, redig_open(&r, args[2], &world));
    world.chunk = 8;
    redig_open(&r, args[2], &world);
    if (!strcmp(args[1], "flood")) return flood(&r);
    if (!strcmp(args[1], "limits")) return limits(&r) || redig_close(&r) != REDIG_OK;
    return (strcmp(args[1], "every") ? numbers(&r) : every(&r)) || redig_close(&r) != REDIG_OK;
}
