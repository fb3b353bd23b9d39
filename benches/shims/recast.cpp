// Bakes a level with Recast at its demo's default settings, tile by tile, down to Detour's bytes,
// and asks Detour for paths on those or on an exported tile set.

#include <DetourAlloc.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <Recast.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <utility>
#include <vector>

struct BakeTotals {
    double walkable_area;
    uint32_t polygons;
    uint32_t failed_tiles;
};

constexpr int kMaxPolygons = 1024, kMaxPoints = 256;

struct DetourState {
    dtNavMesh navmesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    dtPolyRef route[kMaxPolygons];
    float points[kMaxPoints][3];
};

namespace {

using Coord = std::pair<int, int>;

constexpr float kHalfExtents[3] = {2.0f, 4.0f, 2.0f};
constexpr float kRadius = 0.6f, kCellHeight = 0.2f;
constexpr int kHeightCells = 10, kClimbCells = 4, kMaxVertsPerPoly = 6;

// The cells for an agent that is `radius` of them wide. Tiles and edges keep their size in the world.
struct Cells {
    int radius;
    float size = kRadius / radius;
    int tile = 16 * radius, border = radius + 3, side = tile + 2 * border, max_edge = 20 * radius;
};

template <typename T>
auto owned(T* object, void (*release)(T*)) -> std::unique_ptr<T, void (*)(T*)> {
    return {object, release};
}

void add_area(const rcPolyMesh& mesh, BakeTotals& totals) {
    for (int polygon = 0; polygon < mesh.npolys; ++polygon) {
        const unsigned short* corners = &mesh.polys[polygon * 2 * kMaxVertsPerPoly];
        const unsigned short* a = &mesh.verts[3 * corners[0]];
        for (int last = 2; last < kMaxVertsPerPoly && corners[last] != RC_MESH_NULL_IDX; ++last) {
            const unsigned short* b = &mesh.verts[3 * corners[last - 1]];
            const unsigned short* c = &mesh.verts[3 * corners[last]];
            const int doubled = (b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2]);
            totals.walkable_area += 0.5 * doubled * mesh.cs * mesh.cs;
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
    tile.nvp = kMaxVertsPerPoly;
    tile.detailMeshes = detail.meshes;
    tile.detailVerts = detail.verts;
    tile.detailVertsCount = detail.nverts;
    tile.detailTris = detail.tris;
    tile.detailTriCount = detail.ntris;
    tile.tileX = coord.first;
    tile.tileY = coord.second;
    tile.walkableHeight = kHeightCells * kCellHeight;
    tile.walkableRadius = kRadius;
    tile.walkableClimb = 0.9f;
    tile.cs = mesh.cs;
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
               const float* low, const float* high, Coord coord, const Cells& cells, dtNavMesh* navmesh, BakeTotals& totals) {
    rcContext context(false);
    const int triangles = static_cast<int>(indices.size() / 3);
    std::vector<unsigned char> areas(triangles);
    rcMarkWalkableTriangles(&context, 45.0f, vertices, vertex_count, indices.data(), triangles, areas.data());

    const auto heightfield = owned(rcAllocHeightfield(), rcFreeHeightField);
    if (!rcCreateHeightfield(&context, *heightfield, cells.side, cells.side, low, high, cells.size, kCellHeight) ||
        !rcRasterizeTriangles(&context, vertices, vertex_count, indices.data(), areas.data(), triangles, *heightfield,
                              kClimbCells)) {
        return false;
    }
    rcFilterLowHangingWalkableObstacles(&context, kClimbCells, *heightfield);
    rcFilterLedgeSpans(&context, kHeightCells, kClimbCells, *heightfield);
    rcFilterWalkableLowHeightSpans(&context, kHeightCells, *heightfield);

    const auto compact = owned(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    const auto contours = owned(rcAllocContourSet(), rcFreeContourSet);
    if (!rcBuildCompactHeightfield(&context, kHeightCells, kClimbCells, *heightfield, *compact) ||
        !rcErodeWalkableArea(&context, cells.radius, *compact) || !rcBuildDistanceField(&context, *compact) ||
        !rcBuildRegions(&context, *compact, cells.border, 8 * 8, 20 * 20) ||
        !rcBuildContours(&context, *compact, 1.3f, cells.max_edge, *contours)) {
        return false;
    }
    if (contours->nconts == 0) return true;

    const auto mesh = owned(rcAllocPolyMesh(), rcFreePolyMesh);
    const auto detail = owned(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    if (!rcBuildPolyMesh(&context, *contours, kMaxVertsPerPoly, *mesh) ||
        !rcBuildPolyMeshDetail(&context, *mesh, *compact, 6 * cells.size, kCellHeight, *detail)) {
        return false;
    }
    add_area(*mesh, totals);
    return mesh->npolys == 0 || store(*mesh, *detail, coord, navmesh);
}

size_t allocated_bytes = 0;

}  // namespace

// The tiles go into `into`, unless it is null.
extern "C" BakeTotals recast_bake(const float* vertices, int vertex_count, const int* indices, int triangles,
                                  int radius_cells, DetourState* into) {
    const Cells cells{radius_cells};
    // One pass bins the triangles by tile, which is the cheapest way to select them.
    struct Bin {
        std::vector<int> indices;
        // False if triangles reach only the tile's border. Neither library bakes such a tile.
        bool is_covered = false;
    };
    std::map<Coord, Bin> tiles;
    for (const int* triangle = indices; triangle < indices + 3 * triangles; triangle += 3) {
        const auto tile_range = [&](int axis, int border) -> std::pair<int, int> {
            const auto [low, high] = std::minmax(
                {vertices[3 * triangle[0] + axis], vertices[3 * triangle[1] + axis], vertices[3 * triangle[2] + axis]});
            return {std::floor((low / cells.size - border) / cells.tile), std::floor((high / cells.size + border) / cells.tile)};
        };
        const std::pair<int, int> columns = tile_range(0, cells.border), rows = tile_range(2, cells.border);
        for (int x = columns.first; x <= columns.second; ++x) {
            for (int z = rows.first; z <= rows.second; ++z) {
                const auto covers = [&](int axis, int tile) {
                    return tile_range(axis, 0).first <= tile && tile <= tile_range(axis, 0).second;
                };
                Bin& bin = tiles[{x, z}];
                bin.indices.insert(bin.indices.end(), triangle, triangle + 3);
                bin.is_covered = bin.is_covered || (covers(0, x) && covers(2, z));
            }
        }
    }

    float level_low[3], level_high[3];
    rcCalcBounds(vertices, vertex_count, level_low, level_high);
    BakeTotals totals{};
    dtNavMesh* navmesh = into ? &into->navmesh : nullptr;
    if (navmesh) {
        // Of a reference's 22 bits, the tiles take what they need and the polygons the rest.
        int max_tiles = 1;
        while (max_tiles < static_cast<int>(tiles.size())) max_tiles *= 2;
        const dtNavMeshParams params{{0, 0, 0}, cells.tile * cells.size, cells.tile * cells.size, max_tiles, (1 << 22) / max_tiles};
        totals.failed_tiles += dtStatusFailed(navmesh->init(&params));
    }
    for (const auto& [tile, bin] : tiles) {
        if (!bin.is_covered) continue;
        const float low[3] = {(tile.first * cells.tile - cells.border) * cells.size, level_low[1],
                              (tile.second * cells.tile - cells.border) * cells.size};
        const float high[3] = {low[0] + cells.side * cells.size, level_high[1], low[2] + cells.side * cells.size};
        totals.failed_tiles += !bake_tile(vertices, vertex_count, bin.indices, low, high, tile, cells, navmesh, totals);
    }
    return totals;
}

extern "C" DetourState* detour_new() { return new DetourState; }

extern "C" void detour_free(DetourState* state) { delete state; }

// From tile_set.cpp.
bool load_tile_set(dtNavMesh& navmesh, const unsigned char* bytes, size_t size);

extern "C" bool detour_load(DetourState* state, const unsigned char* bytes, size_t size) {
    return load_tile_set(state->navmesh, bytes, size);
}

// Writes the tiles in the format that RecastDemo saves, as far as they fit. Returns the whole size.
extern "C" size_t detour_save(const DetourState* state, unsigned char* bytes, size_t capacity) {
    const dtNavMesh& navmesh = state->navmesh;
    std::vector<const dtMeshTile*> tiles;
    for (int index = 0; index < navmesh.getMaxTiles(); ++index) {
        if (navmesh.getTile(index)->header) tiles.push_back(navmesh.getTile(index));
    }
    size_t size = 0;
    const auto put = [&](const void* from, size_t count) {
        if (size + count <= capacity) std::copy_n(static_cast<const unsigned char*>(from), count, bytes + size);
        size += count;
    };
    const uint32_t version_and_count[] = {1, static_cast<uint32_t>(tiles.size())};
    put("TESM", 4);
    put(version_and_count, sizeof version_and_count);
    put(navmesh.getParams(), sizeof(dtNavMeshParams));
    for (const dtMeshTile* tile : tiles) {
        const uint32_t entry[] = {navmesh.getTileRef(tile), static_cast<uint32_t>(tile->dataSize)};
        put(entry, sizeof entry);
        put(tile->data, tile->dataSize);
    }
    return size;
}

// Initialises the query object, and returns the bytes that it takes.
extern "C" size_t detour_prepare(DetourState* state, int nodes) {
    allocated_bytes = sizeof(dtNavMeshQuery);
    dtAllocSetCustom([](size_t size, dtAllocHint) { return allocated_bytes += size, std::malloc(size); }, nullptr);
    state->query.init(&state->navmesh, nodes);
    dtAllocSetCustom(nullptr, nullptr);
    return allocated_bytes;
}

// Returns the nearest polygon's reference, or zero if there is none within the half extents.
extern "C" uint32_t detour_nearest(const DetourState* state, const float* point, float* nearest) {
    dtPolyRef polygon = 0;
    state->query.findNearestPoly(point, kHalfExtents, &state->filter, &polygon, nearest);
    return polygon;
}

// Returns the length of the string-pulled path, or -1 if the path is partial.
extern "C" float detour_path(DetourState* state, const float* from, const float* to) {
    auto& [navmesh, query, filter, route, points] = *state;
    float start[3], end[3], length = 0.0f;
    const dtPolyRef first = detour_nearest(state, from, start), last = detour_nearest(state, to, end);
    int polygons = 0, corners = 0;
    query.findPath(first, last, start, end, &filter, route, &polygons, kMaxPolygons);
    if (polygons == 0) return -1.0f;
    query.findStraightPath(start, end, route, polygons, points[0], nullptr, nullptr, &corners, kMaxPoints);
    for (int corner = 1; corner < corners; ++corner) length += rcVdist(points[corner - 1], points[corner]);
    return route[polygons - 1] == last ? length : -1.0f;
}
