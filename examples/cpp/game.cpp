// A game that digs one stroke with the diff layer, and records it with its own answers.
#include <cstdio>
#include <cstring>

#include "diff_layer.hpp"
#include "redig.h"

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "game.jsonl";
    const redig_world world = redig_default_world();
    redig_recorder log;
    redig_open(&log, path, &world);

    DiffLayer layer(world.chunk, world.height);
    for (int step = 0; step < 4; ++step) {
        const Brush brush{{14.25 + 0.75 * step, 0.5, 8}, 3, -10};
        layer.add(brush);
        redig_sphere(&log, redig_at(brush.at[0], brush.at[1], brush.at[2]), brush.radius, redig_add(brush.strength, 2));
        redig_settle(&log);
        redig_probe(&log, redig_ints(16, 0, 8));
        redig_saw_density(&log, layer.density({16, 0, 8}));
    }

    // After a failed write every call fails, so the last one tells.
    if (redig_close(&log) == REDIG_OK) return 0;
    std::fprintf(stderr, "cannot write %s: %s\n", path, std::strerror(log.error));
    return 1;
}
