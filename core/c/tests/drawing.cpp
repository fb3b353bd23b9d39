// Debug drawing from C++, with lambdas as the callbacks.

#include <algorithm>
#include <array>
#include <vector>

#include "check.h"

namespace {

struct Picture {
    std::vector<tc_vec3> line_ends;
    int triangles = 0;

    [[nodiscard]] bool passes_over(float x, float z, float reach) const {
        return std::any_of(line_ends.begin(), line_ends.end(), [=](tc_vec3 end) {
            return (end.x - x) * (end.x - x) + (end.z - z) * (end.z - z) <= reach * reach;
        });
    }
};

template <typename Draw, typename... Subject>
Picture picture_of(bool with_triangles, Draw draw, Subject... subject) {
    Picture picture;
    const auto line = [](tc_vec3 from, tc_vec3 to, uint32_t color, float width, void *context) {
        CHECK((color & 0xffU) != 0 && width > 0);
        auto &ends = static_cast<Picture *>(context)->line_ends;
        ends.insert(ends.end(), {from, to});
    };
    tc_drawer drawer = tc_drawer_default(line, &picture);
    if (with_triangles) {
        drawer.triangle = [](tc_vec3, tc_vec3, tc_vec3, uint32_t, void *context) {
            static_cast<Picture *>(context)->triangles++;
        };
    }
    OK(draw(&drawer, subject...));
    return picture;
}

void geometry_is_drawn_where_it_is(const tc_mesh *mesh) {
    const Picture solid = picture_of(true, tc_draw_mesh, mesh);
    const Picture wire = picture_of(false, tc_draw_mesh, mesh);
    CHECK(solid.triangles == 4 && wire.line_ends.size() == solid.line_ends.size() + 24);
    CHECK(wire.passes_over(10, 14, 0));

    tc_scene *scene = new_scene(1, 0);
    add_shape(scene, TC_CYLINDER, {30, 0, 30}, 0);
    const Picture cylinder = picture_of(false, tc_draw_scene, scene);
    CHECK(cylinder.passes_over(30.5F, 30, 0.1F) && !cylinder.passes_over(30.5F, 30.5F, 0.1F));
}

void navigation_is_drawn_where_it_is(const tc_mesh *mesh) {
    const tc_source source = tc_source_default(mesh, nullptr);
    const tc_buffer tiles = bake(&source);
    tc_navmesh *navmesh = nullptr;
    tc_streamer *streamer = open_streamer(&tiles, &navmesh);
    CHECK(picture_of(true, tc_draw_navmesh, navmesh).passes_over(20, 20, 1.5F));
    tc_volume crate = tc_volume_default(TC_VOLUME_BOX);
    crate.bounds = {{3, 0, 3}, {4, 1, 4}};
    OK(tc_streamer_add_obstacle(streamer, &crate, nullptr));
    CHECK(picture_of(true, tc_draw_obstacles, streamer).passes_over(4, 4, 1));

    const std::array<tc_vec3, 2> ends{{{2, 0, 2}, {2, 0, 18}}};
    CHECK(picture_of(true, tc_draw_path, navmesh, ends.data(), ends.size()).passes_over(2, 18, 0));
    tc_corridor *corridor = new_corridor(ends[0]);
    const tc_path_query query = tc_path_query_default(ends[0], ends[1]);
    std::vector<char> scratch(tc_navmesh_scratch_bytes(navmesh));
    OK(tc_corridor_plan(corridor, navmesh, nullptr, &query, scratch.data(), scratch.size(),
                        nullptr));
    const Picture route = picture_of(false, tc_draw_corridor, navmesh, corridor);
    CHECK(route.passes_over(0, 0, 1.5F) && !route.passes_over(20, 0, 1.5F));

    tc_crowd *crowd = new_crowd(navmesh, 1);
    const tc_agent_def def = tc_agent_def_default(0.4F, 3, 8);
    tc_agent_id agent{};
    OK(tc_crowd_add_agent(crowd, &def, {15, 0, 5}, &agent));
    CHECK(picture_of(false, tc_draw_crowd, crowd).passes_over(15, 5, 0.5F));
}

} // namespace

int main() {
    const tc_mesh_def def = yard_def();
    const tc_mesh *mesh = new_mesh(&def);
    geometry_is_drawn_where_it_is(mesh);
    navigation_is_drawn_where_it_is(mesh);
    free_all();
}
