// A block game with its own chunks, terrain and pick. A scripted player looks, builds and digs, and the game records
// each pick as a `saw`.
//
//     blocks game.jsonl          replays with no violation
//     blocks game.jsonl --bug    finds the eye's cell by truncating, which is wrong below zero
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>
#include <optional>

#include "redig.h"

using Cell = std::array<int, 3>;
using Vec = std::array<float, 3>;

enum Block : std::uint16_t { AIR, STONE, GRASS, GLASS, WATER };
// In the order of Block, without air.
const redig_material PALETTE[] = {
    {"stone", 0}, {"grass", 0}, {"glass", REDIG_NOT_OPAQUE}, {"water", REDIG_NOT_OPAQUE | REDIG_NOT_PICKABLE}};

constexpr int SIDE = 16;
constexpr float REACH = 12;
constexpr Cell LOW{-32, -32, -32}, HIGH{31, 31, 31};

redig_cell ints(Cell c) { return redig_ints(c[0], c[1], c[2]); }

// Visits a box with x fastest, which is the order of a log's samples.
template <class Visit> void each(Cell min, Cell max, Visit visit) {
    for (int z = min[2]; z <= max[2]; ++z)
        for (int y = min[1]; y <= max[1]; ++y)
            for (int x = min[0]; x <= max[0]; ++x) visit(Cell{x, y, z});
}

int ground(int x, int z) { return std::abs((x + 64) % 22 - 11) / 2 + std::abs((z + 64) % 26 - 13) / 3 - 6; }

Block terrain(Cell c) {
    const int top = ground(c[0], c[2]);
    return c[1] < top ? STONE : c[1] == top ? GRASS : c[1] < -1 ? WATER : AIR;
}

struct Hit {
    float distance;
    Cell cell, before;
};

struct World {
    std::map<Cell, std::array<std::uint16_t, SIDE * SIDE * SIDE>> chunks;  // by lowest cell
    bool bug = false;

    std::uint16_t &at(Cell c) {
        const int x = c[0] & (SIDE - 1), y = c[1] & (SIDE - 1), z = c[2] & (SIDE - 1);
        return chunks[{c[0] - x, c[1] - y, c[2] - z}][x + SIDE * (y + SIDE * z)];
    }

    bool stops_rays(Cell c) { return at(c) != AIR && at(c) != WATER; }

    // Steps from cell to cell, each time across the nearest of the next three planes. `dir` has length 1.
    std::optional<Hit> pick(Vec eye, Vec dir) {
        Cell cell;
        Vec next;
        for (int i = 0; i < 3; ++i) {
            cell[i] = bug ? int(eye[i]) : int(std::floor(eye[i]));
            next[i] = dir[i] == 0 ? INFINITY : (float(cell[i] + (dir[i] > 0)) - eye[i]) / dir[i];
        }
        while (true) {
            const int i = next[0] <= next[1] && next[0] <= next[2] ? 0 : next[1] <= next[2] ? 1 : 2;
            if (next[i] > REACH) return std::nullopt;
            const Cell before = cell;
            cell[i] += dir[i] > 0 ? 1 : -1;
            if (stops_rays(cell)) return Hit{next[i], cell, before};
            next[i] += 1 / std::abs(dir[i]);
        }
    }
};

// From `low` to `high`, by xorshift, so that every run plays alike.
float between(float low, float high) {
    static std::uint32_t state = 1;
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return low + (high - low) * float(state >> 8) / (1 << 24);
}

// Picks from a place near the ground, and records the ray and the game's answer.
std::optional<Hit> look(World &world, redig_recorder *log) {
    Vec eye{between(-14, 14), between(0, 4), between(-14, 14)};
    while (world.stops_rays({int(std::floor(eye[0])), int(eye[1]), int(std::floor(eye[2]))})) eye[1] += 1;
    Vec dir{between(-1, 1), between(-1, 0.1f), between(-1, 1)};
    const float length = std::hypot(dir[0], dir[1], dir[2]);
    for (float &part : dir) part /= length;
    const std::optional<Hit> hit = world.pick(eye, dir);

    // This game's pick sees an edit at once. A replay judges it only when nothing is left to mesh.
    redig_settle(log);
    redig_ray(log, redig_at(eye[0], eye[1], eye[2]), redig_dir(dir[0], dir[1], dir[2]), REACH);
    redig_answer saw = redig_answer_with(REDIG_HAS_HIT);
    if (hit) {
        const auto &[distance, cell, before] = *hit;
        saw.fields |= REDIG_HAS_DISTANCE | REDIG_HAS_CELL | REDIG_HAS_BEFORE | REDIG_HAS_NORMAL | REDIG_HAS_MATERIAL;
        saw.hit = true;
        saw.distance = distance;
        saw.cell = ints(cell);
        saw.before = ints(before);
        saw.normal = redig_dir(before[0] - cell[0], before[1] - cell[1], before[2] - cell[2]);
        saw.material = world.at(cell);
    }
    redig_saw(log, &saw);
    return hit;
}

void act(World &world, redig_recorder *log, const Hit &hit, int turn) {
    const Cell min = hit.before, max{min[0] + 2, min[1] + 1, min[2] + 1};
    if (turn % 25 == 0) {
        const std::uint16_t hut[] = {STONE, AIR, STONE, GLASS, GLASS, GLASS, STONE, WATER, STONE, GRASS, GRASS, GRASS};
        int i = 0;
        each(min, max, [&](Cell c) { world.at(c) = hut[i++]; });
        redig_write(log, ints(min), redig_ints(3, 2, 2), nullptr, hut);
    } else if (turn % 10 == 0) {
        const Block block = turn % 20 ? GLASS : AIR;
        each(min, max, [&](Cell c) { world.at(c) = block; });
        redig_fill(log, ints(min), ints(max), block);
    } else {
        const Block block = turn % 2 ? AIR : turn % 4 ? STONE : GLASS;
        const Cell target = block == AIR ? hit.cell : hit.before;
        world.at(target) = block;
        redig_block_of(log, ints(target), block);
    }
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "game.jsonl";
    World world;
    world.bug = argc > 2 && std::strcmp(argv[2], "--bug") == 0;

    redig_world header = redig_default_world();
    header.chunk = SIDE;
    header.terrain = REDIG_EMPTY;
    const redig_options options{REDIG_CUBES, PALETTE, std::size(PALETTE), R"({"game": "blocks"})"};
    redig_recorder log;
    redig_open_with(&log, path, &header, &options);

    each(LOW, HIGH, [&](Cell c) { world.at(c) = terrain(c); });
    for (const auto &[min, blocks] : world.chunks) {
        redig_base_of(&log, ints(min), redig_ints(SIDE, SIDE, SIDE), nullptr, blocks.data());
    }
    // The air too: a replay does not judge a ray beyond the loaded cells.
    redig_load(&log, ints(LOW), ints(HIGH));

    for (int turn = 1; turn <= 300; ++turn) {
        if (const auto hit = look(world, &log)) act(world, &log, *hit, turn);
    }

    // After a failed write every call fails, so the last one tells.
    if (redig_close(&log) == REDIG_OK) return 0;
    std::fprintf(stderr, "cannot write %s: %s\n", path, std::strerror(log.error));
    return 1;
}
