// Loads a tile set into Detour as a game would, and asks Detour what it makes of it.

#include <recastnavigation/DetourAlloc.h>
#include <recastnavigation/DetourNavMeshQuery.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

struct LoadedSet {
    dtNavMesh navmesh;
    dtNavMeshQuery query;
};

struct Ground {
    float nearest[3];
    uint32_t polygon;
    uint16_t flags;
    uint8_t area;
};

struct Trip {
    float length;
    // The id of the last off-mesh connection that it takes, or zero.
    uint32_t link;
    bool is_complete;
};

namespace {

constexpr int kMostPolygons = 8192;

bool load(LoadedSet& set, const unsigned char* bytes, size_t size) {
    const auto take = [&](void* into, size_t count) -> bool {
        if (count > size) return false;
        std::memcpy(into, bytes, count);
        bytes += count, size -= count;
        return true;
    };
    struct {
        int magic, version, tiles;
        dtNavMeshParams params;
    } header;
    if (!take(&header, sizeof header) || std::memcmp(&header.magic, "TESM", 4) != 0 || header.version != 1 ||
        dtStatusFailed(set.navmesh.init(&header.params))) {
        return false;
    }
    for (int index = 0; index < header.tiles; ++index) {
        struct {
            dtTileRef reference;
            int size;
        } entry;
        if (!take(&entry, sizeof entry)) return false;
        auto* tile = static_cast<unsigned char*>(dtAlloc(entry.size, DT_ALLOC_PERM));
        if (!take(tile, entry.size) ||
            dtStatusFailed(set.navmesh.addTile(tile, entry.size, DT_TILE_FREE_DATA, entry.reference, nullptr))) {
            dtFree(tile);
            return false;
        }
    }
    return size == 0 && dtStatusSucceed(set.query.init(&set.navmesh, 65535));
}

}  // namespace

// Returns null if Detour refuses any of it.
extern "C" LoadedSet* tile_set_load(const unsigned char* bytes, size_t size) {
    auto* set = new LoadedSet;
    if (load(*set, bytes, size)) return set;
    delete set;
    return nullptr;
}

extern "C" void tile_set_free(LoadedSet* set) { delete set; }

// Its polygon is zero if there is none within reach.
extern "C" Ground tile_set_ground(const LoadedSet* set, const float* point, const float* reach) {
    const dtQueryFilter filter;
    Ground ground{};
    set->query.findNearestPoly(point, reach, &filter, &ground.polygon, ground.nearest);
    set->navmesh.getPolyFlags(ground.polygon, &ground.flags);
    set->navmesh.getPolyArea(ground.polygon, &ground.area);
    return ground;
}

extern "C" Trip tile_set_trip(const LoadedSet* set, const Ground* from, const Ground* to, uint16_t excluded) {
    dtQueryFilter filter;
    filter.setExcludeFlags(excluded);
    std::vector<dtPolyRef> route(kMostPolygons);
    std::vector<float> points(3 * kMostPolygons);
    int polygons = 0, corners = 0;
    set->query.findPath(from->polygon, to->polygon, from->nearest, to->nearest, &filter, route.data(), &polygons, kMostPolygons);
    Trip trip{0.0f, 0, polygons > 0 && route[polygons - 1] == to->polygon};
    if (!trip.is_complete) return trip;
    set->query.findStraightPath(from->nearest, to->nearest, route.data(), polygons, points.data(), nullptr, nullptr, &corners,
                                kMostPolygons);
    for (const float* point = points.data(); point < points.data() + 3 * (corners - 1); point += 3) {
        trip.length += std::hypot(point[3] - point[0], point[4] - point[1], point[5] - point[2]);
    }
    for (int step = 0; step < polygons; ++step) {
        if (const dtOffMeshConnection* link = set->navmesh.getOffMeshConnectionByRef(route[step])) trip.link = link->userId;
    }
    return trip;
}
