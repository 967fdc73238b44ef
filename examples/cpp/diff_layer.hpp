// A diff layer as engines write it: each chunk lists the brushes that reach it, and a sample is their sum in float.
// Every sample is close to right, and its last bits depend on the order of the list.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <vector>

using Cell = std::array<std::int64_t, 3>;

struct Brush {
    std::array<double, 3> at;
    double radius;
    double strength;
};

class DiffLayer {
public:
    // Flat ground at the height `ground`.
    DiffLayer(std::int64_t chunk, double ground) : chunk_(chunk), ground_(ground) {}

    void add(const Brush &brush) {
        history_.push_back(brush);
        for (const Cell &chunk : chunks(brush)) lists_[chunk].push_back(brush);
    }

    void undo() {
        if (history_.empty()) return;
        for (const Cell &chunk : chunks(history_.back())) lists_[chunk].pop_back();
        history_.pop_back();
    }

    float terrain(const Cell &cell) const {
        return static_cast<float>(std::clamp(ground_ - static_cast<double>(cell[1]), -8.0, 8.0));
    }

    float density(const Cell &cell) const {
        float sum = terrain(cell);
        const auto list = lists_.find(chunk_of({double(cell[0]), double(cell[1]), double(cell[2])}, 0));
        if (list == lists_.end()) return sum;
        for (const Brush &brush : list->second) {
            const double x = double(cell[0]) - brush.at[0], y = double(cell[1]) - brush.at[1];
            const double t = std::hypot(x, y, double(cell[2]) - brush.at[2]) / brush.radius;
            if (t < 1) sum += static_cast<float>(brush.strength * (1 - t * t * (3 - 2 * t)));
        }
        return sum;
    }

private:
    Cell chunk_of(const std::array<double, 3> &point, double shift) const {
        const auto axis = [&](double value) { return std::int64_t(std::floor((value + shift) / double(chunk_))); };
        return {axis(point[0]), axis(point[1]), axis(point[2])};
    }

    std::vector<Cell> chunks(const Brush &brush) const {
        const Cell low = chunk_of(brush.at, -brush.radius), high = chunk_of(brush.at, brush.radius);
        std::vector<Cell> all;
        for (auto x = low[0]; x <= high[0]; ++x)
            for (auto y = low[1]; y <= high[1]; ++y)
                for (auto z = low[2]; z <= high[2]; ++z) all.push_back({x, y, z});
        return all;
    }

    std::int64_t chunk_;
    double ground_;
    std::vector<Brush> history_;
    std::map<Cell, std::vector<Brush>> lists_;
};
