// The diff layer as redig's field, over the line protocol. JSON is read with nlohmann/json.
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>

#include "diff_layer.hpp"

using nlohmann::json;

static const char *const HELLO = R"({"protocol": 1, "stages": ["field"], "declares": {
    "ops": ["sphere", "undo", "probe", "mark", "load", "unload", "camera", "frame", "ray", "pick"],
    "modes": ["add"], "terrains": ["flat"], "range": 1000000, "region": 1000000, "bad_numbers": false,
    "tolerance": {"density": 0.001}}})";

static json read(const DiffLayer &layer, const Cell &min, const Cell &max) {
    std::vector<float> values;
    for (auto z = min[2]; z <= max[2]; ++z)
        for (auto y = min[1]; y <= max[1]; ++y)
            for (auto x = min[0]; x <= max[0]; ++x) values.push_back(layer.density({x, y, z}));
    return values;
}

// Checks run a log again on fresh fields, so several live at once.
static json answer(std::map<std::int64_t, DiffLayer> &layers, const std::string &call, const json &args) {
    const auto layer = [&]() -> DiffLayer & { return layers.at(args.at("id")); };
    json ok;
    if (call == "hello") {
        ok = json::parse(HELLO);
    } else if (call == "reset") {
        layers.clear();
    } else if (call == "new") {
        const json &world = args.at("world");
        const double ground = world.at("origin")[1].get<double>() + world.at("height").get<double>();
        layers.emplace(args.at("id"), DiffLayer(world.at("chunk"), ground));
    } else if (call == "drop") {
        for (const std::int64_t id : args.at("ids")) layers.erase(id);
    } else if (call == "field.apply") {
        const json &sphere = args.at("edit").at("sphere");
        layer().add({sphere.at("at"), sphere.at("radius"), sphere.at("strength")});
    } else if (call == "field.undo") {
        layer().undo();
    } else if (call == "field.read") {
        ok = read(layer(), args.at("region").at("min"), args.at("region").at("max"));
    } else if (call == "field.probe") {
        const double density = layer().density(args.at("cell"));
        ok = {{"density", density}, {"offset", density - layer().terrain(args.at("cell"))}};
    } else {
        return {{"unsupported", true}};
    }
    return {{"ok", ok}};
}

int main() {
    std::ios::sync_with_stdio(false);
    std::map<std::int64_t, DiffLayer> layers;
    for (std::string line; std::getline(std::cin, line);) {
        const json request = json::parse(line);
        std::cout << answer(layers, request.begin().key(), request.front()) << std::endl;
    }
}
