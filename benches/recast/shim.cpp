// Bakes a level with Recast at its demo's default settings, tile by tile, down to Detour's bytes.

#include <recastnavigation/DetourAlloc.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/Recast.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

struct Totals {
    double walkable_area;
    uint32_t polygons;
    uint32_t failed_tiles;
};

namespace {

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

bool store(rcPolyMesh& mesh, const rcPolyMeshDetail& detail) {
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
    tile.cs = kCell;
    tile.ch = kCellHeight;
    tile.buildBvTree = true;
    rcVcopy(tile.bmin, mesh.bmin);
    rcVcopy(tile.bmax, mesh.bmax);
    unsigned char* bytes = nullptr;
    int size = 0;
    const bool stored = dtCreateNavMeshData(&tile, &bytes, &size);
    dtFree(bytes);
    return stored;
}

bool bake_tile(const float* vertices, int vertex_count, const std::vector<int>& indices,
               const float* low, const float* high, Totals& totals) {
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
    return mesh->npolys == 0 || store(*mesh, *detail);
}

}  // namespace

extern "C" Totals recast_bake(const float* vertices, int vertex_count, const int* indices, int triangles) {
    // One pass gives each tile exactly its triangles, which is the cheapest way to choose them.
    std::map<std::pair<int, int>, std::vector<int>> tiles;
    for (const int* triangle = indices; triangle < indices + 3 * triangles; triangle += 3) {
        const auto reach = [&](int axis) -> std::pair<int, int> {
            const auto [low, high] = std::minmax(
                {vertices[3 * triangle[0] + axis], vertices[3 * triangle[1] + axis], vertices[3 * triangle[2] + axis]});
            return {std::floor((low / kCell - kBorder) / kTile), std::floor((high / kCell + kBorder) / kTile)};
        };
        const std::pair<int, int> columns = reach(0), rows = reach(2);
        for (int x = columns.first; x <= columns.second; ++x) {
            for (int z = rows.first; z <= rows.second; ++z) {
                std::vector<int>& own = tiles[{x, z}];
                own.insert(own.end(), triangle, triangle + 3);
            }
        }
    }

    float level_low[3], level_high[3];
    rcCalcBounds(vertices, vertex_count, level_low, level_high);
    Totals totals{};
    for (const auto& [tile, own] : tiles) {
        const float low[3] = {(tile.first * kTile - kBorder) * kCell, level_low[1], (tile.second * kTile - kBorder) * kCell};
        const float high[3] = {low[0] + kSide * kCell, level_high[1], low[2] + kSide * kCell};
        totals.failed_tiles += !bake_tile(vertices, vertex_count, own, low, high, totals);
    }
    return totals;
}
