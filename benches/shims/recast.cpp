// Bakes a level with Recast at its demo's default settings, tile by tile, down to Detour's bytes,
// and asks Detour for paths on them.

#include <recastnavigation/DetourAlloc.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <utility>
#include <vector>

struct Totals {
    double walkable_area;
    uint32_t polygons;
    uint32_t failed_tiles;
};

constexpr int kMostPolygons = 1024, kMostPoints = 256;

struct Navigation {
    dtNavMesh navmesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    dtPolyRef route[kMostPolygons];
    float points[kMostPoints][3];
};

namespace {

using Coord = std::pair<int, int>;

constexpr float kReach[3] = {2.0f, 4.0f, 2.0f};
constexpr float kCell = 0.3f, kCellHeight = 0.2f;
constexpr int kTile = 32, kRadius = 2, kHeight = 10, kClimb = 4, kBorder = kRadius + 3;
constexpr int kSide = kTile + 2 * kBorder, kCorners = 6;

template <typename T>
auto owned(T* object, void (*release)(T*)) -> std::unique_ptr<T, void (*)(T*)> {
    return {object, release};
}

void add_area(const rcPolyMesh& mesh, Totals& totals) {
    for (int polygon = 0; polygon < mesh.npolys; ++polygon) {
        const unsigned short* corners = &mesh.polys[polygon * 2 * kCorners];
        const unsigned short* a = &mesh.verts[3 * corners[0]];
        for (int last = 2; last < kCorners && corners[last] != RC_MESH_NULL_IDX; ++last) {
            const unsigned short* b = &mesh.verts[3 * corners[last - 1]];
            const unsigned short* c = &mesh.verts[3 * corners[last]];
            const int doubled = (b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2]);
            totals.walkable_area += 0.5 * doubled * kCell * kCell;
        }
    }
    totals.polygons += mesh.npolys;
}

bool store(rcPolyMesh& mesh, const rcPolyMeshDetail& detail, Coord coord, dtNavMesh* navmesh) {
    std::fill_n(mesh.flags, mesh.npolys, 1);
    dtNavMeshCreateParams tile{};
    tile.verts = mesh.verts;
    tile.vertCount = mesh.nverts;
    tile.polys = mesh.polys;
    tile.polyAreas = mesh.areas;
    tile.polyFlags = mesh.flags;
    tile.polyCount = mesh.npolys;
    tile.nvp = kCorners;
    tile.detailMeshes = detail.meshes;
    tile.detailVerts = detail.verts;
    tile.detailVertsCount = detail.nverts;
    tile.detailTris = detail.tris;
    tile.detailTriCount = detail.ntris;
    tile.tileX = coord.first;
    tile.tileY = coord.second;
    tile.walkableHeight = kHeight * kCellHeight;
    tile.walkableRadius = kRadius * kCell;
    tile.walkableClimb = 0.9f;
    tile.cs = kCell;
    tile.ch = kCellHeight;
    tile.buildBvTree = true;
    rcVcopy(tile.bmin, mesh.bmin);
    rcVcopy(tile.bmax, mesh.bmax);
    unsigned char* bytes = nullptr;
    int size = 0;
    if (!dtCreateNavMeshData(&tile, &bytes, &size)) return false;
    if (navmesh) return dtStatusSucceed(navmesh->addTile(bytes, size, DT_TILE_FREE_DATA, 0, nullptr));
    dtFree(bytes);
    return true;
}

bool bake_tile(const float* vertices, int vertex_count, const std::vector<int>& indices,
               const float* low, const float* high, Coord coord, dtNavMesh* navmesh, Totals& totals) {
    rcContext context(false);
    const int triangles = static_cast<int>(indices.size() / 3);
    std::vector<unsigned char> areas(triangles);
    rcMarkWalkableTriangles(&context, 45.0f, vertices, vertex_count, indices.data(), triangles, areas.data());

    const auto solid = owned(rcAllocHeightfield(), rcFreeHeightField);
    if (!rcCreateHeightfield(&context, *solid, kSide, kSide, low, high, kCell, kCellHeight) ||
        !rcRasterizeTriangles(&context, vertices, vertex_count, indices.data(), areas.data(), triangles, *solid, kClimb)) {
        return false;
    }
    rcFilterLowHangingWalkableObstacles(&context, kClimb, *solid);
    rcFilterLedgeSpans(&context, kHeight, kClimb, *solid);
    rcFilterWalkableLowHeightSpans(&context, kHeight, *solid);

    const auto open = owned(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    const auto contours = owned(rcAllocContourSet(), rcFreeContourSet);
    if (!rcBuildCompactHeightfield(&context, kHeight, kClimb, *solid, *open) ||
        !rcErodeWalkableArea(&context, kRadius, *open) || !rcBuildDistanceField(&context, *open) ||
        !rcBuildRegions(&context, *open, kBorder, 8 * 8, 20 * 20) ||
        !rcBuildContours(&context, *open, 1.3f, 40, *contours)) {
        return false;
    }
    if (contours->nconts == 0) return true;

    const auto mesh = owned(rcAllocPolyMesh(), rcFreePolyMesh);
    const auto detail = owned(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    if (!rcBuildPolyMesh(&context, *contours, kCorners, *mesh) ||
        !rcBuildPolyMeshDetail(&context, *mesh, *open, 6 * kCell, kCellHeight, *detail)) {
        return false;
    }
    add_area(*mesh, totals);
    return mesh->npolys == 0 || store(*mesh, *detail, coord, navmesh);
}

size_t allocated_bytes = 0;

}  // namespace

// The tiles go into `into`, unless it is null.
extern "C" Totals recast_bake(const float* vertices, int vertex_count, const int* indices, int triangles,
                              Navigation* into) {
    // One pass gives each tile exactly its triangles, which is the cheapest way to choose them.
    struct Bin {
        std::vector<int> indices;
        // A tile with nothing but in its border has no ground, and neither side bakes it.
        bool is_covered = false;
    };
    std::map<Coord, Bin> tiles;
    for (const int* triangle = indices; triangle < indices + 3 * triangles; triangle += 3) {
        const auto reach = [&](int axis, int border) -> std::pair<int, int> {
            const auto [low, high] = std::minmax(
                {vertices[3 * triangle[0] + axis], vertices[3 * triangle[1] + axis], vertices[3 * triangle[2] + axis]});
            return {std::floor((low / kCell - border) / kTile), std::floor((high / kCell + border) / kTile)};
        };
        const std::pair<int, int> columns = reach(0, kBorder), rows = reach(2, kBorder);
        for (int x = columns.first; x <= columns.second; ++x) {
            for (int z = rows.first; z <= rows.second; ++z) {
                const auto covers = [&](int axis, int tile) { return reach(axis, 0).first <= tile && tile <= reach(axis, 0).second; };
                Bin& own = tiles[{x, z}];
                own.indices.insert(own.indices.end(), triangle, triangle + 3);
                own.is_covered = own.is_covered || (covers(0, x) && covers(2, z));
            }
        }
    }

    float level_low[3], level_high[3];
    rcCalcBounds(vertices, vertex_count, level_low, level_high);
    Totals totals{};
    dtNavMesh* navmesh = into ? &into->navmesh : nullptr;
    if (navmesh) {
        // Of a reference's 22 bits, the tiles take what they need and the polygons the rest.
        int room = 1;
        while (room < static_cast<int>(tiles.size())) room *= 2;
        const dtNavMeshParams params{{0, 0, 0}, kTile * kCell, kTile * kCell, room, (1 << 22) / room};
        totals.failed_tiles += dtStatusFailed(navmesh->init(&params));
    }
    for (const auto& [tile, own] : tiles) {
        if (!own.is_covered) continue;
        const float low[3] = {(tile.first * kTile - kBorder) * kCell, level_low[1], (tile.second * kTile - kBorder) * kCell};
        const float high[3] = {low[0] + kSide * kCell, level_high[1], low[2] + kSide * kCell};
        totals.failed_tiles += !bake_tile(vertices, vertex_count, own.indices, low, high, tile, navmesh, totals);
    }
    return totals;
}

extern "C" Navigation* detour_new() { return new Navigation; }

extern "C" void detour_free(Navigation* navigation) { delete navigation; }

// Returns the bytes that the search takes.
extern "C" size_t detour_prepare(Navigation* navigation, int nodes) {
    allocated_bytes = sizeof(dtNavMeshQuery);
    dtAllocSetCustom([](size_t size, dtAllocHint) { return allocated_bytes += size, std::malloc(size); }, nullptr);
    navigation->query.init(&navigation->navmesh, nodes);
    dtAllocSetCustom(nullptr, nullptr);
    return allocated_bytes;
}

// Returns the polygon, or zero.
extern "C" uint32_t detour_nearest(const Navigation* navigation, const float* point, float* nearest) {
    dtPolyRef polygon = 0;
    navigation->query.findNearestPoly(point, kReach, &navigation->filter, &polygon, nearest);
    return polygon;
}

// Returns the length of the straightened path, or -1 if it falls short.
extern "C" float detour_path(Navigation* navigation, const float* from, const float* to) {
    auto& [navmesh, query, filter, route, points] = *navigation;
    float start[3], end[3], length = 0.0f;
    const dtPolyRef first = detour_nearest(navigation, from, start), last = detour_nearest(navigation, to, end);
    int polygons = 0, corners = 0;
    query.findPath(first, last, start, end, &filter, route, &polygons, kMostPolygons);
    if (polygons == 0) return -1.0f;
    query.findStraightPath(start, end, route, polygons, points[0], nullptr, nullptr, &corners, kMostPoints);
    for (int corner = 1; corner < corners; ++corner) length += rcVdist(points[corner - 1], points[corner]);
    return route[polygons - 1] == last ? length : -1.0f;
}
