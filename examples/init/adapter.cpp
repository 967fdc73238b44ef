// Connects a block game to redig. Make the functions of `Game` call your engine, and run `redig doctor`.
// It needs nlohmann/json, which Debian has as nlohmann-json3-dev.

#include <array>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

using Json = nlohmann::json;
using Cell = std::array<int, 3>;

struct Quad {
    std::array<Cell, 4> corners;  // Anticlockwise as seen from the air.
    std::string material;
};

constexpr int CHUNK = 16;
// Add "own" to `terrains` to test the terrain that your engine generates.
// With `needs_load`, redig loads a chunk before editing it.
const Json DECLARES = Json::parse(R"({
    "surface": "cubes",
    "materials": [{"name": "stone"}, {"name": "glass", "opaque": false}],
    "chunks": [)" + std::to_string(CHUNK) + R"(],
    "terrains": ["empty"],
    "ops": ["block", "fill", "load", "unload"],
    "needs_load": true,
    "bad_numbers": false,
    "range": 1000000,
    "region": 8192
})");

Cell chunk_of(Cell cell) {
    for (int &axis : cell) axis = (axis - (axis < 0 ? CHUNK - 1 : 0)) / CHUNK;
    return cell;
}

// A placeholder for your engine. y is up, and cell c is the cube from c to c + 1.
struct Game {
    std::map<Cell, std::map<Cell, std::string>> blocks;
    std::set<Cell> loaded;

    // Creates a world that shares no state with the last one. `world` has the terrain and the seed.
    explicit Game([[maybe_unused]] const Json &world) {}

    // The chunk may already be loaded.
    void load(Cell chunk) { loaded.insert(chunk); }

    // The chunk might not be loaded. Its edits must survive until it is loaded again.
    void unload(Cell chunk) { loaded.erase(chunk); }

    void set_block(Cell cell, const std::string &material) { blocks[chunk_of(cell)][cell] = material; }

    // Runs frames until no chunk is waiting to be loaded or meshed.
    void settle() {}

    // Returns no value if the cell is not loaded. Must not load any chunk.
    std::optional<std::string> get_block(Cell cell) {
        if (!loaded.count(chunk_of(cell))) return std::nullopt;
        const auto &own = blocks[chunk_of(cell)];
        const auto found = own.find(cell);
        return found == own.end() ? "air" : found->second;
    }

    // The quads now drawn for a chunk, in world coordinates. Return your existing mesh, and do not remesh.
    std::vector<Quad> quads(Cell chunk) {
        std::vector<Quad> all;
        if (!loaded.count(chunk)) return all;
        for (const auto &[cell, material] : blocks[chunk]) {
            for (int side = 0; side < 6 && material != "air"; side++) {
                const int axis = side / 2, is_high = side % 2;
                Cell next = cell;
                next[axis] += 2 * is_high - 1;
                if (get_block(next) == "stone") continue;
                Quad quad{{cell, cell, cell, cell}, material};
                for (int corner = 0; corner < 4; corner++) {
                    quad.corners[corner][axis] += is_high;
                    quad.corners[corner][(axis + 2 - is_high) % 3] += corner == 1 || corner == 2;
                    quad.corners[corner][(axis + 1 + is_high) % 3] += corner >= 2;
                }
                all.push_back(quad);
            }
        }
        return all;
    }
};

// The rest is redig's protocol: one JSON line per request and response. Print other output to standard error.

// x varies fastest.
std::vector<Cell> cells(Cell min, Cell max) {
    std::vector<Cell> all;
    for (int z = min[2]; z <= max[2]; z++)
        for (int y = min[1]; y <= max[1]; y++)
            for (int x = min[0]; x <= max[0]; x++) all.push_back({x, y, z});
    return all;
}

std::vector<Cell> chunks(const Json &region, int pad = 0) {
    Cell min = region["min"], max = region["max"];
    for (int axis = 0; axis < 3; axis++) min[axis] -= pad, max[axis] += pad;
    return cells(chunk_of(min), chunk_of(max));
}

// Runs one operation. To support another, such as `ray`, add it here and to `ops`.
Json run(Game &game, const std::string &name, const Json &op) {
    if (name == "block") game.set_block(op["cell"], op["material"]);
    if (name == "fill")
        for (Cell cell : cells(op["min"], op["max"])) game.set_block(cell, op["material"]);
    if (name == "load")
        for (Cell chunk : chunks(op)) game.load(chunk);
    if (name == "unload")
        for (Cell chunk : chunks(op)) game.unload(chunk);
    if (name == "settle") game.settle();
    return Json::object();
}

Json mesh(Game &game, Cell chunk, const std::map<std::string, int> &numbers) {
    const Cell origin = {CHUNK * chunk[0], CHUNK * chunk[1], CHUNK * chunk[2]};
    std::vector<Cell> positions;
    std::vector<size_t> indices;
    std::vector<int> material;
    for (const Quad &quad : game.quads(chunk)) {
        for (int corner : {0, 1, 2, 0, 2, 3}) indices.push_back(positions.size() + corner);
        for (Cell at : quad.corners) positions.push_back({at[0] - origin[0], at[1] - origin[1], at[2] - origin[2]});
        material.resize(positions.size(), numbers.at(quad.material));
    }
    return {{"origin", origin}, {"positions", positions}, {"indices", indices}, {"material", material}};
}

int main() {
    std::optional<Game> game;
    // Air is 0, and the world's materials are numbered from 1.
    std::map<std::string, int> numbers;
    for (std::string line; std::getline(std::cin, line);) {
        const Json request = Json::parse(line);
        const std::string call = request.begin().key();
        const Json &args = request.front();
        Json reply = {{"ok", Json::array()}};
        if (call == "hello") {
            reply["ok"] = {{"protocol", 1}, {"stages", {"whole"}}, {"declares", DECLARES}};
        } else if (call == "new") {
            game.emplace(args["world"]);
            numbers = {{"air", 0}};
            for (const Json &material : args["world"]["materials"]) numbers.emplace(material["name"], numbers.size());
        } else if (call == "whole.apply") {
            reply["ok"] = run(*game, args["op"].begin().key(), args["op"].front());
        } else if (call == "whole.read") {
            Json material = Json::array();
            for (Cell cell : cells(args["region"]["min"], args["region"]["max"])) {
                const auto name = game->get_block(cell);
                material.push_back(name ? Json(numbers.at(*name)) : Json());
            }
            reply["ok"] = {{"material", std::move(material)}};
        } else if (call == "whole.drawn") {
            for (Cell chunk : chunks(args["region"], 1)) reply["ok"].push_back(mesh(*game, chunk, numbers));
        } else {
            reply = {{"unsupported", true}};
        }
        std::cout << reply.dump() << std::endl;
    }
}
