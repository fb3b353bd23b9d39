// What the tests share: checks that stay on in every build, memory, and objects made the usual way.

#ifndef TRAILCAST_CHECK_H
#define TRAILCAST_CHECK_H

#include <trailcast.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CHECK(condition) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, #condition))
#define OK(call) CHECK((call) == TC_OK)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#ifdef __GNUC__
__attribute__((noreturn))
#endif
void fail_at(const char *file, int line, const char *what);

bool is_near(float value, float expected);
bool is_at(tc_vec3 point, float x, float y, float z);
tc_vec3 vec(float x, float y, float z);

// Exactly so many bytes, which aren't zero. They last until `free_all`.
void *take(size_t bytes);
// A buffer that grows, and whose memory `free_all` frees.
tc_buffer growing(void);
void free_all(void);

// Does to all that has been taken, and to a copy of it from `new_copy`, what the names say.
unsigned char *new_copy(void);
void save_all(unsigned char *copy);
void restore_all(const unsigned char *copy);
bool is_all_as(const unsigned char *copy);

// A yard of 20 by 20 in two triangles of material 1. A wall of material 2 stands at x = 10, from
// z = 0 to 14.
tc_mesh_def yard_def(void);
tc_mesh *new_mesh(const tc_mesh_def *def);
// A level heightfield of 5 by 5, at a height of 1.
tc_heightfield_def field_def(void);
tc_mesh *new_heightfield(const tc_heightfield_def *def);
// The corners of a cube from -1 to 1, and their hull.
const tc_vec3 *cube_corners(void);
tc_hull *new_cube(void);
tc_scene *new_scene(size_t shapes, size_t mesh_bytes);
tc_shape_id add_shape(tc_scene *scene, tc_geometry geometry, tc_vec3 position, uint64_t user_data);
tc_mover *new_mover(tc_vec3 position);

// For an agent of radius 0.4.
tc_bake_def settings(void);
tc_buffer bake(const tc_source *source);
tc_navmesh *open_navmesh(const void *data, size_t bytes);
tc_streamer *open_streamer(const tc_buffer *tiles, tc_navmesh **navmesh);
tc_nav_filter *new_filter(const tc_nav_filter_def *def);
tc_search *new_search(const tc_navmesh *navmesh, const tc_path_query *query);
tc_corridor *new_corridor(tc_vec3 position);
tc_follower *new_follower(void);
tc_crowd *new_crowd(const tc_navmesh *navmesh, size_t agents);

#ifdef __cplusplus
}
#endif

#endif
