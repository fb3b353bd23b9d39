// Loads an exported tile set into Detour as a game would, and runs Detour's queries on it.

#include <DetourAlloc.h>
#include <DetourNavMeshQuery.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

struct DetourTileSet {
    dtNavMesh navmesh;
    dtNavMeshQuery query;
};

struct NearestPoly {
    float position[3];
    uint32_t polygon;
    uint16_t flags;
    uint8_t area;
};

struct PathSummary {
    float length;
    // The id of the last off-mesh connection on the path, or zero.
    uint32_t link;
    bool is_complete;
};

namespace {

constexpr int kMaxPolygons = 8192;

}  // namespace

bool load_tile_set(dtNavMesh& navmesh, const unsigned char* bytes, size_t size) {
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
        dtStatusFailed(navmesh.init(&header.params))) {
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
            dtStatusFailed(navmesh.addTile(tile, entry.size, DT_TILE_FREE_DATA, entry.reference, nullptr))) {
            dtFree(tile);
            return false;
        }
    }
    return size == 0;
}

// Returns null if Detour refuses the header or any tile.
extern "C" DetourTileSet* tile_set_load(const unsigned char* bytes, size_t size) {
    auto* set = new DetourTileSet;
    if (load_tile_set(set->navmesh, bytes, size) && dtStatusSucceed(set->query.init(&set->navmesh, 65535))) return set;
    delete set;
    return nullptr;
}

extern "C" void tile_set_free(DetourTileSet* set) { delete set; }

// The result's polygon is zero if there is none within the half extents.
extern "C" NearestPoly tile_set_nearest_poly(const DetourTileSet* set, const float* point, const float* half_extents) {
    const dtQueryFilter filter;
    NearestPoly nearest{};
    set->query.findNearestPoly(point, half_extents, &filter, &nearest.polygon, nearest.position);
    set->navmesh.getPolyFlags(nearest.polygon, &nearest.flags);
    set->navmesh.getPolyArea(nearest.polygon, &nearest.area);
    return nearest;
}

extern "C" PathSummary tile_set_find_path(const DetourTileSet* set, const NearestPoly* from, const NearestPoly* to,
                                          uint16_t excluded) {
    dtQueryFilter filter;
    filter.setExcludeFlags(excluded);
    std::vector<dtPolyRef> route(kMaxPolygons);
    std::vector<float> points(3 * kMaxPolygons);
    int polygons = 0, corners = 0;
    set->query.findPath(from->polygon, to->polygon, from->position, to->position, &filter, route.data(), &polygons, kMaxPolygons);
    PathSummary path{0.0f, 0, polygons > 0 && route[polygons - 1] == to->polygon};
    if (!path.is_complete) return path;
    set->query.findStraightPath(from->position, to->position, route.data(), polygons, points.data(), nullptr, nullptr, &corners,
                                kMaxPolygons);
    for (const float* point = points.data(); point < points.data() + 3 * (corners - 1); point += 3) {
        path.length += std::hypot(point[3] - point[0], point[4] - point[1], point[5] - point[2]);
    }
    for (int step = 0; step < polygons; ++step) {
        if (const dtOffMeshConnection* link = set->navmesh.getOffMeshConnectionByRef(route[step])) path.link = link->userId;
    }
    return path;
}
