// Bullet's btDbvt as the tree.

#include <BulletCollision/BroadphaseCollision/btDbvt.h>

#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

using Json = nlohmann::json;

// Its numbers are f32.
const Json HELLO = Json::parse(R"({"protocol": 1, "stages": ["tree"], "declares": {
    "ops": ["leaf", "overlap", "ray", "camera", "cull", "block", "load"], "chunks": [2, 3, 4],
    "range": 4096, "bad_numbers": false, "tolerance": {"distance": 0.01}}})");

btVector3 vector(const Json &list) { return btVector3(list[0], list[1], list[2]); }
btDbvtVolume volume(const Json &box) { return btDbvtVolume::FromMM(vector(box["min"]), vector(box["max"])); }
Json list(const btVector3 &at) { return {at.x(), at.y(), at.z()}; }

struct Found : btDbvt::ICollide {
    Json leaves = Json::array();
    using btDbvt::ICollide::Process;
    void Process(const btDbvtNode *leaf) override { leaves.push_back(reinterpret_cast<uintptr_t>(leaf->data)); }
};

struct Tree {
    btDbvt tree;
    std::map<uintptr_t, btDbvtNode *> leaves;
    int changes = 0;

    void put(const Json &box) {
        const uintptr_t leaf = box["leaf"];
        btDbvtVolume bounds = volume(box);
        if (leaves.count(leaf)) tree.update(leaves[leaf], bounds);
        else leaves[leaf] = tree.insert(bounds, reinterpret_cast<void *>(leaf));
        if (++changes % 5 == 0) tree.optimizeIncremental(1);
        if (changes % 64 == 0 && changes < 512) tree.optimizeTopDown();
    }

    void remove(uintptr_t leaf) {
        if (auto found = leaves.extract(leaf)) tree.remove(found.mapped());
    }

    size_t add_nodes(const btDbvtNode *node, Json &all) const {
        const size_t place = all.size();
        all.push_back({{"bounds", {{"min", list(node->volume.Mins())}, {"max", list(node->volume.Maxs())}}}});
        if (node->isleaf()) {
            all[place]["leaves"] = {reinterpret_cast<uintptr_t>(node->data)};
        } else {
            const Json children = {add_nodes(node->childs[0], all), add_nodes(node->childs[1], all)};
            all[place]["children"] = children;
        }
        return place;
    }

    Json answer(const std::string &call, const Json &args) {
        Found found;
        if (call == "tree.put") {
            for (const Json &box : args["leaves"]) put(box);
        } else if (call == "tree.remove") {
            for (uintptr_t leaf : args["leaves"]) remove(leaf);
        } else if (call == "tree.overlap") {
            tree.collideTV(tree.m_root, volume(args["bounds"]), found);
        } else if (call == "tree.along") {
            const btVector3 from = vector(args["ray"]["from"]);
            // No box lies further. The end of a short ray would lose its direction in f32.
            btDbvt::rayTest(tree.m_root, from, from + vector(args["ray"]["dir"]) * 16384, found);
        } else if (call == "tree.cull") {
            btVector3 normals[6];
            btScalar offsets[6];
            for (int side = 0; side < 6; side++) {
                const Json &plane = args["frustum"]["planes"][side];
                normals[side] = vector(plane);
                offsets[side] = plane[3].get<btScalar>() - normals[side].dot(vector(args["frustum"]["eye"]));
            }
            btDbvt::collideKDOP(tree.m_root, normals, offsets, 6, found);
        } else if (call == "tree.nodes") {
            if (tree.m_root) add_nodes(tree.m_root, found.leaves);
        } else {
            return {{"unsupported", true}};
        }
        return {{"ok", found.leaves}};
    }
};

int main() {
    std::map<int, Tree> trees;
    for (std::string line; std::getline(std::cin, line);) {
        const Json request = Json::parse(line);
        const std::string call = request.begin().key();
        const Json &args = request.front();
        if (call == "reset") trees.clear();
        Json reply = {{"unsupported", true}};
        if (call == "hello") reply = {{"ok", HELLO}};
        else if (call == "reset") reply = Json::object();
        else if (call.rfind("tree.", 0) == 0) reply = trees[args["id"]].answer(call, args);
        std::cout << reply.dump() << std::endl;
    }
}
