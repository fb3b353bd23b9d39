// Trailcast: scene queries and navigation, with no heap. This is C99 and C++17.
// docs/c.md is the manual. The file is generated from the library's source, so edit that.
//
// Objects
//   An object lives in memory of yours, whose size a `_bytes` function gives, or 0 if it finds its
//   arguments bad. The object's pointer is that of its memory, and there is nothing to destroy:
//   free the memory, or make another object in it. The memory must not move, and nor may any stored
//   data that is used in place. Scratch is needed only during its call.
//
// Definitions
//   Get a struct that starts with `size` from the function that fills it in, and then change what
//   you need. The comments on its fields give their defaults.
//
// Errors
//   A call that is refused for its arguments changes nothing, not even its outputs. No pointer may
//   be NULL unless its comment says so. One that isn't NULL must lead to as much memory as the call
//   is told, and what a call writes must overlap none of its other arguments.
//
// Threads
//   Any number of threads may use an object through `const` pointers, each with its own scratch.
//   A call that changes an object needs it to itself, and a callback must change no object that its
//   call was given.

#ifndef TRAILCAST_H
#define TRAILCAST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- Versions and errors ------------------------------------------------------------------------

// The version of this header: 10000 times the major one, 100 times the minor one, and the patch.
#define TC_VERSION 100U

// Memory and scratch must start at a multiple of this, as `malloc`'s does. Stored data needs 4.
#define TC_ALIGNMENT 8U

// How a call ended. The numbers never change.
typedef uint32_t tc_status;
enum {
    TC_OK = 0,                    // Success.
    TC_ERROR_NULL = 1,            // A pointer that is needed is null.
    TC_ERROR_MISALIGNED = 2,      // A pointer is misaligned.
    TC_ERROR_STRUCT_SIZE = 3,     // A struct's `size` is unknown to this library.
    TC_ERROR_NOT_AN_OBJECT = 4,   // A pointer is to no object of its type.
    TC_ERROR_INVALID = 5,         // A number is NaN or out of range.
    TC_ERROR_FULL = 6,            // Memory, scratch or a table is too small.
    TC_ERROR_LIMIT = 7,           // The input exceeds a fixed limit.
    TC_ERROR_STALE_ID = 8,        // An id is null, or its object is gone.
    TC_ERROR_DUPLICATE = 9,       // Another shape or link has that number.
    TC_ERROR_IN_USE = 10,         // Shapes still use the mesh or hull.
    TC_ERROR_DAMAGED = 11,        // Stored data is damaged, or of another kind.
    TC_ERROR_VERSION = 12,        // Stored data is from a later release.
    TC_ERROR_OTHER_SETTINGS = 13, // Tiles were baked with other settings.
    TC_ERROR_INTERNAL = 14,       // A fault in Trailcast. Please report it.
    TC_ERROR_FATAL = 15,          // Such a fault, after which the program traps.
};

// A failure, as the error handler gets it. It lasts until the handler returns.
typedef struct tc_error {
    tc_status status;    // What the function returns.
    const char *message; // The function and the cause, in UTF-8.
    size_t needed;       // With `TC_ERROR_FULL`, the bytes or slots that the call needed so far.
} tc_error;

// Hears of a failure, on the thread of the call that failed. It must not call Trailcast.
typedef void (*tc_error_fn)(const tc_error *error, void *context);

// The version of the library, as `TC_VERSION` counts it.
uint32_t tc_version(void);

// What a status means. The string is never freed.
const char *tc_status_message(tc_status status);

// Gives every failure to `handler`, with a message that names its cause. NULL removes the handler.
// It is the library's only global state, so set it before other threads call Trailcast. A program
// that sets none links no code for messages.
void tc_set_error_handler(tc_error_fn handler, void *context);

// ---- Vectors, boxes and transforms --------------------------------------------------------------

// A point or a direction.
typedef struct tc_vec3 {
    float x;
    float y;
    float z;
} tc_vec3;

// A rotation, as a quaternion. It is normalised when it is used.
typedef struct tc_quat {
    float x;
    float y;
    float z;
    float w;
} tc_quat;

// An axis-aligned box. It is empty if `min` is above `max`.
typedef struct tc_aabb {
    tc_vec3 min;
    tc_vec3 max;
} tc_aabb;

// A scale, then a rotation, then a translation. A negative scale mirrors.
typedef struct tc_transform {
    tc_vec3 position;
    tc_quat rotation;
    tc_vec3 scale;
} tc_transform;

// The axis that points up.
typedef uint32_t tc_up;
enum {
    TC_UP_Y = 0, // As in Unity, Godot and Recast.
    TC_UP_Z = 1, // As in Unreal and ROS.
};

// A kind of ground: a number of yours from 0 to 63, or blocked.
typedef uint32_t tc_area;
enum {
    TC_AREA_GROUND = 0,      // The default.
    TC_AREA_BLOCKED = 255,   // Never walkable.
    TC_AREA_UNCHANGED = 256, // For a volume that only tags.
};

// How full a table is, in slots or in bytes.
typedef struct tc_usage {
    size_t used;       // Now.
    size_t high_water; // The most so far.
    size_t capacity;   // The most that fit.
} tc_usage;

// A translation alone.
tc_transform tc_transform_at(tc_vec3 position);

// The transform of 16 floats whose translation is elements 12 to 14, as OpenGL, Unity, Unreal and
// DirectXMath store a matrix. One that shears is refused.
tc_status tc_transform_from_matrix(const float *matrix, tc_transform *transform);

// ---- Meshes and heightfields --------------------------------------------------------------------
//
// A mesh holds its own copy of its triangles, with their tree. It never changes, and its data can
// be saved and later used in place.

// Triangles or a heightfield, with their tree.
typedef struct tc_mesh tc_mesh;

// Triangles in buffers of yours, such as a renderer's. Their fronts are anticlockwise.
typedef struct tc_mesh_def {
    uint32_t size;             // Set by the default.
    const float *positions;    // The first vertex's x, y and z.
    size_t vertex_count;       // How many vertices there are.
    size_t vertex_stride;      // Bytes from one position to the next: 12.
    const void *indices;       // Three for each triangle.
    size_t triangle_count;     // How many triangles there are.
    size_t index_bytes;        // The bytes of one index: 4, or else 2.
    const uint16_t *materials; // One for each triangle, or NULL.
    bool compact;              // Half the memory, for slower rays.
    bool indexed;              // Makes `tc_mesh_get_triangle` fast.
} tc_mesh_def;

// A grid of heights. A row runs along +x from the origin, and rows follow along +z, or +y if z is
// up. Cell `n` is triangles `2n` and `2n + 1`, split by the diagonal from its lowest corner.
typedef struct tc_heightfield_def {
    uint32_t size;             // Set by the default.
    const float *heights;      // Row by row.
    size_t columns;            // The heights in a row.
    size_t rows;               // How many rows there are.
    float spacing[2];          // Along a row, and between rows: 1 and 1.
    tc_up up;                  // The axis of the heights.
    const bool *holes;         // A flag for each triangle, or NULL.
    const uint16_t *materials; // One for each triangle, or NULL.
} tc_heightfield_def;

// What `tc_mesh_get_info` gives.
typedef struct tc_mesh_info {
    tc_aabb bounds;        // Around all the triangles.
    size_t triangle_count; // A heightfield's holes count too.
    const void *data;      // What to save, for `tc_mesh_open`.
    size_t data_bytes;     // Its length.
} tc_mesh_info;

// No triangles, packed positions and 32-bit indices.
tc_mesh_def tc_mesh_def_default(void);

// The memory to build a mesh in. Its data usually takes about half of this.
size_t tc_mesh_bytes(const tc_mesh_def *def);

// The scratch to build it with.
size_t tc_mesh_scratch_bytes(const tc_mesh_def *def);

// Builds a mesh. Your buffers aren't needed afterwards.
tc_status tc_mesh_create(const tc_mesh_def *def, void *memory, size_t bytes, void *scratch,
                         size_t scratch_bytes, tc_mesh **mesh);

// No heights, a spacing of 1, and y up.
tc_heightfield_def tc_heightfield_def_default(void);

// The memory that a heightfield takes.
size_t tc_heightfield_bytes(const tc_heightfield_def *def);

// Builds a heightfield, which is a mesh like any other.
tc_status tc_heightfield_create(const tc_heightfield_def *def, void *memory, size_t bytes,
                                tc_mesh **mesh);

// The few bytes of memory that `tc_mesh_open` takes.
size_t tc_mesh_open_bytes(void);

// Checks a mesh's data, such as a `.mesh` file in flash, and uses it in place.
tc_status tc_mesh_open(const void *data, size_t data_bytes, void *memory, size_t bytes,
                       tc_mesh **mesh);

// A mesh's bounds and data.
tc_status tc_mesh_get_info(const tc_mesh *mesh, tc_mesh_info *info);

// Writes a triangle's three corners. It searches the mesh, unless that is a heightfield or is
// `indexed`. A hole is refused.
tc_status tc_mesh_get_triangle(const tc_mesh *mesh, uint32_t triangle, tc_vec3 *corners);

// ---- Convex hulls -------------------------------------------------------------------------------

// The smallest convex solid that holds some points.
typedef struct tc_hull tc_hull;

// The memory to build a hull in.
size_t tc_hull_bytes(const tc_vec3 *points, size_t count);

// The scratch to build it with.
size_t tc_hull_scratch_bytes(const tc_vec3 *points, size_t count);

// Builds the hull of points that aren't all in one plane.
tc_status tc_hull_create(const tc_vec3 *points, size_t count, void *memory, size_t bytes,
                         void *scratch, size_t scratch_bytes, tc_hull **hull);

// The few bytes of memory that `tc_hull_open` takes.
size_t tc_hull_open_bytes(void);

// Checks a hull's data, and uses it in place.
tc_status tc_hull_open(const void *data, size_t data_bytes, void *memory, size_t bytes,
                       tc_hull **hull);

// What to save, for `tc_hull_open`.
tc_status tc_hull_get_data(const tc_hull *hull, const void **data, size_t *data_bytes);

// ---- Shapes -------------------------------------------------------------------------------------

// Names a shape in a scene. Zero is null, as for every id.
typedef struct tc_shape_id {
    uint64_t bits;
} tc_shape_id;

// Names a mesh in a scene.
typedef struct tc_mesh_id {
    uint64_t bits;
} tc_mesh_id;

// Names a hull in a scene.
typedef struct tc_hull_id {
    uint64_t bits;
} tc_hull_id;

// A kind of geometry, and the fields that it reads. Each is about its origin, and lies along y.
typedef uint32_t tc_geometry;
enum {
    TC_SPHERE = 0,   // `radius`
    TC_CAPSULE = 1,  // `radius` and `half_length`, to the centre of an end
    TC_CYLINDER = 2, // `radius` and `half_length`
    TC_BOX = 3,      // `half_extents`
    TC_HULL = 4,     // `hull`
    TC_MESH = 5,     // `mesh`, which is only a surface
    TC_PLANE = 6,    // `normal`: infinite, and solid behind
};

// As a shape's `number`, lets the scene choose one, from 2^31 up.
#define TC_ANY_NUMBER 0xffffffffU

// Something that queries can hit.
typedef struct tc_shape_def {
    uint32_t size;          // Set by the default.
    tc_geometry geometry;   // Which of the next six fields count.
    float radius;           // 0.5 by default.
    float half_length;      // 0.5 by default.
    tc_vec3 half_extents;   // 0.5 each by default.
    tc_vec3 normal;         // +y by default.
    tc_hull_id hull;        // From `tc_scene_add_hull`.
    tc_mesh_id mesh;        // From `tc_scene_add_mesh`.
    tc_transform transform; // What is round must stay round.
    uint64_t user_data;     // Yours, such as an entity. Shapes may share it.
    uint32_t number;        // Unique in the scene. The lowest wins a tie.
    uint32_t layers;        // A mask of the shape's layers: 1.
    int32_t material;       // Of every hit; or -1, for the triangles' own.
    tc_area area;           // Of the ground that is baked on it.
    bool is_dynamic;        // Whether it often moves, so isn't baked.
    bool is_solid;          // Whether nothing walks inside: all but meshes.
} tc_shape_def;

// A static shape of this geometry, at the origin.
tc_shape_def tc_shape_def_default(tc_geometry geometry);

// ---- Scenes -------------------------------------------------------------------------------------
//
// Queries see every edit at once, so there is nothing to flush.

// Shapes in a world, to query and to bake.
typedef struct tc_scene tc_scene;

// What a scene has room for.
typedef struct tc_scene_def {
    uint32_t size;         // Set by the default.
    size_t max_shapes;     // 1024 by default.
    size_t max_meshes;     // Meshes and hulls together: 64.
    size_t mesh_bytes;     // The sum of their `data_bytes`: 0.
    const void *in_place;  // Meshes and hulls within this aren't copied.
    size_t in_place_bytes; // It must last as long as the scene.
} tc_scene_def;

// New heights for a rectangle of a heightfield.
typedef struct tc_patch_def {
    uint32_t size;             // Set by the default.
    size_t first_column;       // Of the first height that is replaced.
    size_t first_row;          // Likewise.
    const float *heights;      // Row by row.
    size_t columns;            // The heights in a row of the patch.
    size_t rows;               // How many rows it has.
    const bool *holes;         // For each of its triangles, or NULL to keep.
    const uint16_t *materials; // Likewise.
} tc_patch_def;

// What `tc_scene_get_info` gives.
typedef struct tc_scene_info {
    tc_aabb bounds;      // Around all shapes but planes.
    tc_usage shapes;     // Slots for shapes.
    tc_usage meshes;     // Slots for meshes and hulls.
    tc_usage mesh_bytes; // Bytes for their copies.
} tc_scene_info;

// Room for 1024 shapes, and no bytes for meshes.
tc_scene_def tc_scene_def_default(void);

// The memory that a scene takes. Any more is room for meshes.
size_t tc_scene_bytes(const tc_scene_def *def);

// Makes an empty scene.
tc_status tc_scene_create(const tc_scene_def *def, void *memory, size_t bytes, tc_scene **scene);

// Makes a scene a copy of another of any size that fits: to grow one, or for rollback. Ids mean the
// same in both. They must have the same `in_place`.
tc_status tc_scene_copy(tc_scene *scene, const tc_scene *original);

// A scene's bounds, and how full it is.
tc_status tc_scene_get_info(const tc_scene *scene, tc_scene_info *info);

// Adds a mesh for shapes to share. It is copied, unless its data is within the scene's `in_place`.
tc_status tc_scene_add_mesh(tc_scene *scene, const tc_mesh *mesh, tc_mesh_id *id);

// Removes a mesh that no shape uses.
tc_status tc_scene_remove_mesh(tc_scene *scene, tc_mesh_id id);

// Moves the vertices of a mesh that was copied in, and isn't compact. Its triangles stay the same.
tc_status tc_scene_refit_mesh(tc_scene *scene, tc_mesh_id id, const tc_mesh_def *def);

// No heights.
tc_patch_def tc_patch_def_default(void);

// Replaces a rectangle of a heightfield that was copied in.
tc_status tc_scene_edit_heights(tc_scene *scene, tc_mesh_id id, const tc_patch_def *patch);

// Adds a hull, as `tc_scene_add_mesh` adds a mesh.
tc_status tc_scene_add_hull(tc_scene *scene, const tc_hull *hull, tc_hull_id *id);

// Removes a hull that no shape uses.
tc_status tc_scene_remove_hull(tc_scene *scene, tc_hull_id id);

// Adds a shape. `id` may be NULL.
tc_status tc_scene_add_shape(tc_scene *scene, const tc_shape_def *def, tc_shape_id *id);

// Removes a shape. Its mesh or hull stays in the scene.
tc_status tc_scene_remove_shape(tc_scene *scene, tc_shape_id id);

// Writes all about a shape over `def`, whose `size` must be set. `bounds` may be NULL.
tc_status tc_scene_get_shape(const tc_scene *scene, tc_shape_id id, tc_shape_def *def,
                             tc_aabb *bounds);

// Changes anything about a shape, and keeps its id. With `TC_ANY_NUMBER` it keeps its number.
tc_status tc_scene_set_shape(tc_scene *scene, tc_shape_id id, const tc_shape_def *def);

// Moves a shape.
tc_status tc_scene_set_transform(tc_scene *scene, tc_shape_id id, const tc_transform *transform);

// Builds the scene's tree anew, which makes queries faster. Call it after loading a level.
tc_status tc_scene_rebuild_tree(tc_scene *scene);

// ---- Solids, for sweeps and overlaps ------------------------------------------------------------

// A convex solid in the world, which is in no scene.
typedef struct tc_solid {
    uint32_t size;          // Set by the default.
    tc_geometry geometry;   // Any but a mesh or a plane.
    float radius;           // As a shape's.
    float half_length;      // Likewise.
    tc_vec3 half_extents;   // Likewise.
    float skin;             // Grows the solid on every side: 0.
    const tc_hull *hull;    // Only for `TC_HULL`.
    tc_transform transform; // What is round must stay round.
} tc_solid;

// How two solids lie.
typedef struct tc_separation {
    float distance;   // Between them, or minus their depth.
    tc_vec3 normal;   // The way in which the first leaves the second.
    tc_vec3 position; // On the second.
} tc_separation;

// A solid of this geometry, with its origin at `position` and a shape's default size.
tc_solid tc_solid_default(tc_geometry geometry, tc_vec3 position);

// The distance between two solids, or the shortest way out if they overlap.
tc_status tc_solid_separation(const tc_solid *first, const tc_solid *second,
                              tc_separation *separation);

// ---- Rays, filters and hits ---------------------------------------------------------------------
//
// Each shape ignores a query, is touched by it or blocks it, as in PhysX. A ray or a sweep gives
// the nearest block, and the touches that are no farther.

// A ray.
typedef struct tc_ray {
    tc_vec3 origin;     // Distances count from here.
    tc_vec3 direction;  // Of any length.
    float min_distance; // Nothing nearer is hit. A ricochet needs one.
    float max_distance; // It may be infinite.
} tc_ray;

// One contact. If `found` is false, all else is zero.
typedef struct tc_hit {
    uint64_t user_data;    // The shape's.
    float distance;        // Zero for a query that starts in overlap.
    tc_vec3 position;      // On the shape.
    tc_vec3 normal;        // On the side that faces the query.
    float depth;           // With `TC_QUERY_DEPTH`, how far out it is.
    tc_shape_id shape;     // Null on a mesh that is in no scene.
    uint32_t number;       // The shape's.
    uint32_t triangle;     // On a mesh, in your own numbering.
    float barycentrics[3]; // The weights of its corners.
    uint16_t material;     // The shape's, or else the triangle's.
    bool entering;         // False on a back face, or on the way out.
    bool found;            // Whether there is a hit at all.
} tc_hit;

// Where a query puts its touches and its block. Set the first two fields.
typedef struct tc_hits {
    tc_hit *touches; // Room for the nearest touches, in order.
    size_t capacity; // How many fit there. It may be 0.
    size_t count;    // How many were written.
    bool overflow;   // Whether a touch before the block didn't fit.
    tc_hit block;    // An overlap has none.
} tc_hits;

// What a shape does to a query.
typedef uint32_t tc_response;
enum {
    TC_IGNORE = 0, // The hit is dropped.
    TC_TOUCH = 1,  // It is recorded, and the query goes on.
    TC_BLOCK = 2,  // The query ends there.
};

// Classes a shape before it is tested. Filters are called in no set order, so must be pure.
typedef tc_response (*tc_pre_filter_fn)(uint64_t user_data, uint32_t number, uint32_t layers,
                                        void *context);

// Has the last word on a hit, given the pre-filter's `response`.
typedef tc_response (*tc_post_filter_fn)(const tc_hit *hit, tc_response response, void *context);

// Options of a query, to combine with `|`.
typedef uint32_t tc_query_flags;
enum {
    TC_QUERY_ANY_HIT = 1,         // Stops at the first hit found, near or far.
    TC_QUERY_NO_BLOCK = 2,        // Turns blocks into touches.
    TC_QUERY_EVERY_CROSSING = 4,  // Gives every triangle, and the ways out.
    TC_QUERY_CULL_BACK_FACES = 8, // Ignores hits that aren't `entering`.
    TC_QUERY_DEPTH = 16,          // Finds the way out of an overlap.
    TC_QUERY_SLIDING = 32,        // Ignores what a sweep leaves or runs along.
    TC_QUERY_STATIC_ONLY = 64,    // Sees only static shapes.
    TC_QUERY_DYNAMIC_ONLY = 128,  // Sees only dynamic shapes.
};

// What a query looks for. Wherever one is taken, NULL is the default.
typedef struct tc_query {
    uint32_t size;                 // Set by the default.
    uint32_t layers;               // The layers that it sees: all. Zero sees none.
    tc_query_flags flags;          // None by default.
    tc_shape_id ignored;           // A shape to skip, such as the shooter's own. It must not be
                                   // stale.
    tc_shape_id cached;            // A shape to try first. It may be stale.
    tc_pre_filter_fn pre_filter;   // With none, every shape blocks.
    tc_post_filter_fn post_filter; // It may be NULL too.
    void *context;                 // For both filters.
} tc_query;

// The ray between two points, which may be equal.
tc_ray tc_ray_between(tc_vec3 from, tc_vec3 to);

// Every shape blocks, from both sides.
tc_query tc_query_default(void);

// The scratch with which a batch of so many rays is fastest. That for one ray serves any batch.
size_t tc_batch_scratch_bytes(size_t rays);

// ---- Queries on a mesh alone --------------------------------------------------------------------
//
// These skip a scene's tree and filters. For any other query, put the mesh in a scene.

// A ray's nearest hit, on either side of a triangle.
tc_status tc_mesh_raycast(const tc_mesh *mesh, const tc_ray *ray, tc_hit *hit);

// Whether a ray hits anything, which is faster to find.
tc_status tc_mesh_is_hit(const tc_mesh *mesh, const tc_ray *ray, bool *is_hit);

// Gives each of `count` rays the hit that it would get alone, in less time.
tc_status tc_mesh_raycast_batch(const tc_mesh *mesh, const tc_ray *rays, size_t count,
                                void *scratch, size_t scratch_bytes, tc_hit *hits);

// The first hit of a solid that moves by `displacement`. With none, it is an overlap.
tc_status tc_mesh_sweep(const tc_mesh *mesh, const tc_solid *solid, tc_vec3 displacement,
                        tc_hit *hit);

// ---- Queries on a scene -------------------------------------------------------------------------

// The face under a hit.
typedef struct tc_face {
    tc_vec3 normal;     // On the side that was hit.
    tc_vec3 corners[3]; // In the world, in the order of the mesh's indices.
    bool is_triangle;   // False on a solid, where the corners are zero.
} tc_face;

// A ray's nearest block, and the touches no farther than that.
tc_status tc_scene_raycast(const tc_scene *scene, const tc_ray *ray, const tc_query *query,
                           tc_hits *hits);

// A ray's nearest block alone.
tc_status tc_scene_raycast_block(const tc_scene *scene, const tc_ray *ray, const tc_query *query,
                                 tc_hit *hit);

// Gives each of `count` rays the block that it would get alone, in less time.
tc_status tc_scene_raycast_batch(const tc_scene *scene, const tc_ray *rays, size_t count,
                                 const tc_query *query, void *scratch, size_t scratch_bytes,
                                 tc_hit *hits);

// The nearest block of a solid that moves by `displacement`, and the touches no farther than that.
// With no displacement it is an overlap, whose hits can block.
tc_status tc_scene_sweep(const tc_scene *scene, const tc_solid *solid, tc_vec3 displacement,
                         const tc_query *query, tc_hits *hits);

// The shapes that share a point with a solid, as touches in the order of their numbers.
tc_status tc_scene_overlap(const tc_scene *scene, const tc_solid *solid, const tc_query *query,
                           tc_hits *hits);

// As `tc_scene_sweep`, with one of the scene's own convex shapes, which doesn't hit itself.
tc_status tc_scene_sweep_shape(const tc_scene *scene, tc_shape_id shape, tc_vec3 displacement,
                               const tc_query *query, tc_hits *hits);

// As `tc_scene_overlap`, with one of the scene's own convex shapes.
tc_status tc_scene_overlap_shape(const tc_scene *scene, tc_shape_id shape, const tc_query *query,
                                 tc_hits *hits);

// The nearest point of any shape that blocks, within `max_distance`, which may be infinite.
tc_status tc_scene_closest_point(const tc_scene *scene, tc_vec3 point, float max_distance,
                                 const tc_query *query, tc_hit *hit);

// A short move that takes a solid out of every shape that blocks. `is_free` is false if the solid
// is wedged, and may be NULL.
tc_status tc_scene_push_out(const tc_scene *scene, const tc_solid *solid, const tc_query *query,
                            tc_vec3 *offset, bool *is_free);

// The face that a ray or a sweep along `direction` hit. At an edge, the hit's own normal is between
// the faces', and this has the normal of the face which most opposes `direction`.
tc_status tc_scene_get_face(const tc_scene *scene, const tc_hit *hit, tc_vec3 direction,
                            tc_face *face);

// ---- The mover ----------------------------------------------------------------------------------
//
// A character controller: an upright capsule whose position is its feet. It isn't a shape, so no
// query hits it.

// A character that walks, slides and climbs steps.
typedef struct tc_mover tc_mover;

// A character's size, and what it can walk on.
typedef struct tc_mover_def {
    uint32_t size;           // Set by the default.
    float radius;            // Of the capsule.
    float height;            // At least twice the radius.
    float climb;             // The tallest step.
    float max_slope_degrees; // 45 by default.
    float snap_distance;     // How far down it follows the ground.
    float skin;              // The gap that it keeps from everything.
    tc_up up;                // y by default.
    bool rides_ground;       // Whether ground that moves carries it.
} tc_mover_def;

// What a move did.
typedef struct tc_movement {
    tc_vec3 position; // Where the feet are now.
    tc_vec3 offset;   // How far they went.
    tc_vec3 carried;  // The part of that which the ground gave.
    tc_quat turned;   // How that ground turned.
    tc_hit ground;    // What the character stands on.
    tc_hit wall;      // The last wall that it met.
    tc_hit ceiling;   // What it hit on the way up.
    bool is_wedged;   // Whether it is stuck in an overlap.
} tc_movement;

// A character of this size, with a skin and a snap distance to suit.
tc_mover_def tc_mover_def_default(float radius, float height, float climb);

// The memory that a mover takes.
size_t tc_mover_bytes(void);

// Makes a character with its feet at `position`.
tc_status tc_mover_create(const tc_mover_def *def, tc_vec3 position, void *memory, size_t bytes,
                          tc_mover **mover);

// Makes a mover a copy of another, for rollback.
tc_status tc_mover_copy(tc_mover *mover, const tc_mover *original);

// Moves by as much of `displacement`, gravity included, as blocking shapes allow. Unless `touched`
// is NULL, it gets each shape that the character met, triggers too.
tc_status tc_mover_advance(tc_mover *mover, const tc_scene *scene, tc_vec3 displacement,
                           const tc_query *query, tc_hits *touched, tc_movement *movement);

// Puts the feet at `position`, whatever is in the way.
tc_status tc_mover_teleport(tc_mover *mover, tc_vec3 position);

// Crouches, or stands up if there is room. `fits` says whether the height was changed.
tc_status tc_mover_set_height(tc_mover *mover, const tc_scene *scene, float height,
                              const tc_query *query, bool *fits);

// ---- What is baked ------------------------------------------------------------------------------

// The shape of a volume, and the fields that it reads.
typedef uint32_t tc_volume_shape;
enum {
    TC_VOLUME_BOX = 0,      // `bounds`
    TC_VOLUME_CYLINDER = 1, // `base`, `radius` and `height`: upright
    TC_VOLUME_PRISM = 2,    // `outline`, `corners`, `bottom` and `top`
};

// Gives the ground within it an area or a tag: an obstacle, water, a doorway.
typedef struct tc_volume {
    uint32_t size;          // Set by the default.
    tc_volume_shape shape;  // Which of the next eight fields count.
    tc_aabb bounds;         // Of a box.
    tc_vec3 base;           // The centre of a cylinder's base.
    float radius;           // Of a cylinder.
    float height;           // Of a cylinder.
    const tc_vec3 *outline; // Convex. The points' heights don't matter.
    size_t corners;         // From 3 to 32.
    float bottom;           // A prism's lowest height.
    float top;              // Its highest.
    tc_area area;           // Blocked by default.
    uint32_t tag;           // For `tc_navmesh_set_flags`, or 0.
    bool is_grown;          // Whether it is grown by the agent's size: yes.
} tc_volume;

// The geometry of a level: a mesh, or a scene.
typedef struct tc_source {
    uint32_t size;            // Set by the default.
    const tc_mesh *mesh;      // NULL if there is a scene.
    const tc_scene *scene;    // NULL if there is a mesh.
    uint32_t layers;          // The scene's layers that are baked: all.
    bool with_dynamic;        // Whether dynamic shapes are baked too: no.
    const uint8_t *areas;     // The area of each material from 0. What has no material keeps its
                              // own area.
    size_t area_count;        // How many areas there are.
    const tc_volume *volumes; // A tile set stores them, and the areas.
    size_t volume_count;      // How many volumes there are.
} tc_source;

// An obstacle from which agents keep their radius. Set the fields of its shape.
tc_volume tc_volume_default(tc_volume_shape shape);

// All of a mesh, or else a scene's static shapes, wherever they are when the source is used. One of
// the two must be NULL.
tc_source tc_source_default(const tc_mesh *mesh, const tc_scene *scene);

// ---- Buffers that grow --------------------------------------------------------------------------

// Does what `realloc` does.
typedef void *(*tc_grow_fn)(void *data, size_t bytes, void *context);

// Memory whose need depends on the level. With `grow` it may start as NULL. Without, it is fixed,
// and `trailcast budget` measures the need. You free `data`, whether or not the call succeeds.
typedef struct tc_buffer {
    void *data;      // It moves as it grows.
    size_t capacity; // How many bytes are there.
    size_t used;     // How many hold the result.
    tc_grow_fn grow; // It may be NULL.
    void *context;   // For `grow`.
} tc_buffer;

// ---- Baking -------------------------------------------------------------------------------------
//
// `tc_bake` gives a whole level's tile set: the bytes of a `.nav` file, for `tc_navmesh_open`. A
// `tc_baker` gives one tile at a time within a budget, so each thread can have one.

// Bakes tiles, one at a time.
typedef struct tc_baker tc_baker;

// How to bake. Lengths are in the world's units, unless a name says cells.
typedef struct tc_bake_def {
    uint32_t size;                 // Set by the default.
    float agent_radius;            // How far the navmesh keeps from walls.
    float agent_height;            // The headroom that the agent needs.
    float agent_climb;             // The tallest step.
    float max_slope_degrees;       // 45 by default.
    tc_up up;                      // y by default.
    tc_vec3 origin;                // Where the grid of cells starts.
    const tc_aabb *bounds;         // Unless NULL, all else is clipped.
    float cell_size;               // With 0, half the agent's radius.
    float cell_height;             // With 0, a tenth of its height.
    uint32_t tile_cells;           // A tile's side: 32. With 0, there is one tile.
    uint32_t border_cells;         // With 0, the least in which tiles join.
    float max_edge_length;         // With -1, 40 cells. With 0, any length.
    float max_edge_error_cells;    // How far a wall may be simplified: 1.3.
    uint32_t min_region_cells;     // A smaller island is dropped: 64.
    uint32_t merge_region_cells;   // A smaller region is merged: 400.
    uint32_t max_polygon_corners;  // From 3 to the default of 6.
    uint32_t detail_spacing_cells; // Between height samples: 6.
    float detail_error_cells;      // Their error, in cell heights: 1.
    float max_drop;                // Generates drops of up to this height: 0.
    float max_jump_length;         // Generates jumps over such gaps: 0.
    float max_jump_height;         // Generates jumps up to this height: 0.
    bool strict_clearance;         // Keeps the whole radius even from corners.
} tc_bake_def;

// A tile's place in the grid.
typedef struct tc_tile_coord {
    int32_t x;
    int32_t z;
} tc_tile_coord;

// What a step of a baker did.
typedef struct tc_bake_step {
    uint32_t work;     // The units of work done.
    const void *tile;  // NULL until done. It lasts until the next start.
    size_t tile_bytes; // Its length.
} tc_bake_step;

// Settings for an agent of this size, in any units.
tc_bake_def tc_bake_def_default(float radius, float height, float climb);

// Bakes a level on this thread, with any drops and jumps, into `tiles`. It covers the definition's
// `bounds`, or else the source's, which leave out planes. If it fails on the way, what `tiles` held
// is gone.
tc_status tc_bake(const tc_bake_def *def, const tc_source *source, tc_buffer *scratch,
                  tc_buffer *tiles);

// Writes a copy of a tile set that has a guide, with which paths of any length take little scratch.
// If it fails on the way, what `tiles` held is gone.
tc_status tc_bake_guide(const void *data, size_t data_bytes, tc_buffer *scratch, tc_buffer *tiles);

// Memory in which a baker can bake ordinary tiles with so many floors above one another.
size_t tc_baker_bytes(const tc_bake_def *def, size_t floors);

// Makes a baker. The rest of its memory is its scratch, which a tile may find too small.
tc_status tc_baker_create(const tc_bake_def *def, void *memory, size_t bytes, tc_baker **baker);

// The first and the last of the tiles that geometry in a box affects. Both are included.
tc_status tc_baker_get_tiles(const tc_baker *baker, tc_aabb bounds, tc_tile_coord *first,
                             tc_tile_coord *last);

// Abandons any tile in progress, and starts on another.
tc_status tc_baker_start(tc_baker *baker, tc_tile_coord tile);

// Works on the tile for about `budget` units, each some 5 ns of a desktop core. After a failure the
// tile is back at its start.
tc_status tc_baker_step(tc_baker *baker, const tc_source *source, uint32_t budget,
                        tc_bake_step *step);

// ---- Navmeshes ----------------------------------------------------------------------------------
//
// A navmesh is the tiles that are loaded. Those of a stored set are used in place.

// Tiles that can be searched, with their links.
typedef struct tc_navmesh tc_navmesh;

// Tables that make searches faster. They include a set's guide, if it has one, with which a path
// may take another way of about the same length.
typedef struct tc_search_tables tc_search_tables;

// What a navmesh has room for, beside any stored set's own tiles and links.
typedef struct tc_navmesh_def {
    uint32_t size;                  // Set by the default.
    size_t max_tiles;               // For `tc_navmesh_add_tile`: 0.
    size_t tile_bytes;              // The sum of those tiles' bytes: 0.
    size_t max_links;               // For `tc_navmesh_add_link`.
    size_t max_tags;                // For `tc_navmesh_set_flags`, beside 16.
    const tc_search_tables *tables; // As the default sets it, or NULL.
    bool loads_all;                 // Whether opening loads every tile: yes.
} tc_navmesh_def;

// Where a link came from.
typedef uint32_t tc_link_kind;
enum {
    TC_LINK_CUSTOM = 0, // From `tc_navmesh_add_link`, or a config.
    TC_LINK_DROP = 1,   // Generated.
    TC_LINK_JUMP = 2,   // Generated.
};

// A way between two points that isn't walked, such as a ladder.
typedef struct tc_link_def {
    uint32_t size;     // Set by the default.
    uint32_t number;   // Yours, unique in the navmesh.
    tc_vec3 start;     // Where it is taken from.
    tc_vec3 end;       // Where it leads.
    float radius;      // How far each end looks for ground.
    tc_area area;      // Its cost is its length times this area's.
    uint32_t flags;    // For filters: 1.
    tc_link_kind kind; // Only `tc_navmesh_get_link` sets it.
    bool is_two_way;   // Yes by default.
} tc_link_def;

// What `tc_navmesh_get_info` gives.
typedef struct tc_navmesh_info {
    float agent_radius;  // The radius that it was baked for.
    uint32_t revision;   // Every edit changes it.
    size_t max_points;   // Enough for any path. Most have far fewer.
    tc_usage tiles;      // Slots for tiles.
    tc_usage tile_bytes; // Bytes for tiles that were copied in.
    tc_usage links;      // Slots for links.
} tc_navmesh_info;

// Room for 64 more links and the flags of 64 tags, with the tables that make searches faster.
tc_navmesh_def tc_navmesh_def_default(void);

// Room for no more links or tags, without those tables or their code. It is for firmware.
tc_navmesh_def tc_navmesh_def_small(void);

// The memory that `tc_navmesh_open` takes.
size_t tc_navmesh_open_bytes(const void *data, size_t data_bytes, const tc_navmesh_def *def);

// Checks a tile set, from `tc_bake` or a `.nav` file, and uses it in place. A tile is checked as it
// is loaded, so if one is damaged, any object that was in `memory` is gone.
tc_status tc_navmesh_open(const void *data, size_t data_bytes, const tc_navmesh_def *def,
                          void *memory, size_t bytes, tc_navmesh **navmesh);

// The memory that `tc_navmesh_create` takes.
size_t tc_navmesh_bytes(const tc_navmesh_def *def);

// Makes a navmesh with no tiles, for those that are baked with `settings`. Set `max_tiles` and
// `tile_bytes`, and size its scratch once the tiles are in. Unless those have `bounds`, a point
// where no tile has been added is `TC_PATH_TILE_NOT_LOADED`.
tc_status tc_navmesh_create(const tc_bake_def *settings, const tc_navmesh_def *def, void *memory,
                            size_t bytes, tc_navmesh **navmesh);

// As `tc_scene_copy`. Both must have the same settings, the same `tables`, and the same tile set or
// none.
tc_status tc_navmesh_copy(tc_navmesh *navmesh, const tc_navmesh *original);

// How full a navmesh is.
tc_status tc_navmesh_get_info(const tc_navmesh *navmesh, tc_navmesh_info *info);

// Scratch that is enough for any search of the tiles that are loaded now. With less, a long path
// may be `TC_PATH_OUT_OF_NODES`.
size_t tc_navmesh_scratch_bytes(const tc_navmesh *navmesh);

// Copies in a baker's tile, in place of any at its coordinates.
tc_status tc_navmesh_add_tile(tc_navmesh *navmesh, const void *tile, size_t tile_bytes);

// Unloads a tile, if it is loaded.
tc_status tc_navmesh_remove_tile(tc_navmesh *navmesh, tc_tile_coord tile);

// Loads up to `max_tiles` of the stored tiles under some boxes, nearest first, and unloads those
// that are far from them all. `is_done` may be NULL.
tc_status tc_navmesh_load_around(tc_navmesh *navmesh, const tc_aabb *foci, size_t focus_count,
                                 size_t max_tiles, bool *is_done);

// Brings the search tables up to date after edits and a streamer's steps, for about `budget` units
// of work. Until `is_done`, which may be NULL, paths are as valid, but may be slower to find and
// longer.
tc_status tc_navmesh_update(tc_navmesh *navmesh, uint32_t budget, void *scratch,
                            size_t scratch_bytes, bool *is_done);

// Gives flags to all ground that has a tag. With 0 a door is shut, and with 1 it is open again.
tc_status tc_navmesh_set_flags(tc_navmesh *navmesh, uint32_t tag, uint32_t flags);

// A link that can be taken both ways.
tc_link_def tc_link_def_default(uint32_t number, tc_vec3 start, tc_vec3 end, float radius);

// Adds a link. Paths can take it whenever the tiles at both its ends are loaded.
tc_status tc_navmesh_add_link(tc_navmesh *navmesh, const tc_link_def *def);

// Removes a link.
tc_status tc_navmesh_remove_link(tc_navmesh *navmesh, uint32_t number);

// Writes all about a link over `def`, whose `size` must be set.
tc_status tc_navmesh_get_link(const tc_navmesh *navmesh, uint32_t number, tc_link_def *def);

// Changes a link's flags. With 0, no path takes it.
tc_status tc_navmesh_set_link_flags(tc_navmesh *navmesh, uint32_t number, uint32_t flags);

// ---- Live navmeshes -----------------------------------------------------------------------------
//
// A streamer keeps a navmesh equal to a fresh bake, as obstacles come and go and shapes move. It
// rebakes only the tiles that have changed.

// Keeps one navmesh current.
typedef struct tc_streamer tc_streamer;

// Names an obstacle of a streamer.
typedef struct tc_obstacle_id {
    uint64_t bits;
} tc_obstacle_id;

// The room that a stored level is given to change in.
typedef struct tc_streamer_def {
    uint32_t size;            // Set by the default.
    size_t max_obstacles;     // 64 by default.
    size_t max_changed_tiles; // That differ from the stored ones: 256.
    size_t max_corners;       // Of an obstacle's outline: 8.
    size_t max_links;         // Beside the set's own: 64.
    size_t max_tags;          // Beside the volumes' and obstacles': 64.
    size_t scratch_bytes;     // The baker's. With 0, a generous estimate.
} tc_streamer_def;

// What a step of a streamer did.
typedef struct tc_streamer_progress {
    uint32_t work;   // The units of work done.
    size_t baked;    // The tiles that it finished.
    size_t due;      // Those that are known to need baking.
    size_t failed;   // Those that are out of date since they failed.
    bool is_settled; // Whether nothing is left to do.
} tc_streamer_progress;

// Room for 64 obstacles, each of which may change four tiles.
tc_streamer_def tc_streamer_def_default(void);

// The memory that `tc_streamer_open` takes.
size_t tc_streamer_open_bytes(const void *data, size_t data_bytes, const tc_streamer_def *def);

// Makes a tile set or a saved game live: a streamer, and its navmesh with every tile loaded. Both
// are in `memory`, and the data is used in place, as by `tc_navmesh_open`.
tc_status tc_streamer_open(const void *data, size_t data_bytes, const tc_streamer_def *def,
                           void *memory, size_t bytes, tc_streamer **streamer,
                           tc_navmesh **navmesh);

// As `tc_scene_copy`. For rollback, copy its navmesh and its scene too.
tc_status tc_streamer_copy(tc_streamer *streamer, const tc_streamer *original);

// Keeps the tiles under some boxes loaded and current, for about `budget` of the baker's units, and
// unloads those that are far from them all. To keep a whole level, give its bounds. The source is
// what was baked, as it is now. The set's own volumes are added to it, unless it has any of them.
// If a tile fails, the old one stays and the next step goes on with the others. `progress` may be
// NULL.
tc_status tc_streamer_step(tc_streamer *streamer, tc_navmesh *navmesh, const tc_source *source,
                           const tc_aabb *foci, size_t focus_count, uint32_t budget,
                           tc_streamer_progress *progress);

// Adds an obstacle, or any other volume. `id` may be NULL.
tc_status tc_streamer_add_obstacle(tc_streamer *streamer, const tc_volume *volume,
                                   tc_obstacle_id *id);

// Moves or changes an obstacle, and keeps its id.
tc_status tc_streamer_set_obstacle(tc_streamer *streamer, tc_obstacle_id id,
                                   const tc_volume *volume);

// Removes an obstacle.
tc_status tc_streamer_remove_obstacle(tc_streamer *streamer, tc_obstacle_id id);

// Saves the tiles, links, flags and obstacles, for `tc_streamer_open`. Obstacles keep their ids.
// The buffer must not be the one that the navmesh was opened from.
tc_status tc_streamer_save(const tc_streamer *streamer, const tc_navmesh *navmesh,
                           tc_buffer *saved);

// ---- Costs and flags ----------------------------------------------------------------------------
//
// Wherever a filter is taken it may be NULL, for all ground that has a flag, at a cost of 1.

// Where an agent may go, and at what cost.
typedef struct tc_nav_filter tc_nav_filter;

// Names a polygon or a link of a navmesh, until its tile is replaced or removed.
typedef struct tc_polygon_id {
    uint64_t bits;
} tc_polygon_id;

// A polygon or a link.
typedef struct tc_ground {
    tc_polygon_id polygon; // Null if its tile isn't loaded.
    tc_area area;          // Its kind of ground.
    uint32_t flags;        // Those of its tag, or the link's own.
    uint32_t tag;          // Its volume's, or the link's number.
    bool is_link;          // Whether it is a link.
} tc_ground;

// Adds to the cost of each unit of length on some ground. Infinity keeps the agent out, and so does
// a negative number. It must give the same answer throughout a search.
typedef float (*tc_surcharge_fn)(const tc_ground *ground, void *context);

// The costs and flags of a filter.
typedef struct tc_nav_filter_def {
    uint32_t size;             // Set by the default.
    uint32_t included;         // Ground must have one of these flags: all.
    uint32_t excluded;         // It must have none of these: none.
    float area_costs[64];      // For each unit of length. Infinity keeps out.
    float link_costs[3];       // A factor for each `tc_link_kind`.
    tc_surcharge_fn surcharge; // It may be NULL.
    void *context;             // For `surcharge`.
} tc_nav_filter_def;

// Every cost is 1.
tc_nav_filter_def tc_nav_filter_def_default(void);

// The memory that a filter takes.
size_t tc_nav_filter_bytes(void);

// Makes a filter, which serves any navmesh. To change one, make it again in the same memory.
tc_status tc_nav_filter_create(const tc_nav_filter_def *def, void *memory, size_t bytes,
                               tc_nav_filter **filter);

// ---- Queries on a navmesh's surface -------------------------------------------------------------

// A point on a navmesh. Where a query finds none, `polygon` is null.
typedef struct tc_nav_point {
    tc_vec3 position;      // At the height of the surface.
    tc_polygon_id polygon; // The polygon that holds it.
} tc_nav_point;

// A point where the ground ends. If `found` is false, all else is zero.
typedef struct tc_wall {
    tc_vec3 position; // At the height of the surface.
    tc_vec3 normal;   // Level, and away from the wall.
    float distance;   // From the query's start, seen from above.
    bool is_unloaded; // Whether only a missing tile makes it a wall.
    bool found;       // Whether there is a wall at all.
} tc_wall;

// The nearest ground within `reach` on each axis. With no reach sideways, that gives the ground's
// height. With NULL, it is the ground that a path would end on: under `position`, or out of a
// wall's margin.
tc_status tc_navmesh_nearest(const tc_navmesh *navmesh, const tc_nav_filter *filter,
                             tc_vec3 position, const tc_vec3 *reach, tc_nav_point *point);

// A polygon's or a link's area, flags and tag.
tc_status tc_navmesh_get_ground(const tc_navmesh *navmesh, tc_polygon_id polygon,
                                tc_ground *ground);

// Walks straight towards `to` until a wall is met. `end` may be NULL.
tc_status tc_navmesh_raycast(const tc_navmesh *navmesh, const tc_nav_filter *filter,
                             const tc_nav_point *from, tc_vec3 to, tc_wall *wall,
                             tc_nav_point *end);

// Moves towards `to` without leaving the surface, and slides along any wall.
tc_status tc_navmesh_move_along(const tc_navmesh *navmesh, const tc_nav_filter *filter,
                                const tc_nav_point *from, tc_vec3 to, tc_nav_point *end);

// The nearest wall within `radius`.
tc_status tc_navmesh_nearest_wall(const tc_navmesh *navmesh, const tc_nav_filter *filter,
                                  const tc_nav_point *center, float radius, void *scratch,
                                  size_t scratch_bytes, tc_wall *wall);

// A point that follows from `seed`, and can be walked to from `center` within `radius`, which may
// be infinite. With NULL for `center`, it is a point of any loaded ground: that looks at every
// polygon, and uses neither the radius nor the scratch.
tc_status tc_navmesh_random_point(const tc_navmesh *navmesh, const tc_nav_filter *filter,
                                  const tc_nav_point *center, float radius, uint64_t seed,
                                  void *scratch, size_t scratch_bytes, tc_nav_point *point);

// ---- Paths --------------------------------------------------------------------------------------
//
// A search that doesn't reach its goal still returns `TC_OK`. Its `tc_path_status` says why not.

// A search for a path, in steps of bounded work.
typedef struct tc_search tc_search;

// How a search ended.
typedef uint32_t tc_path_status;
enum {
    TC_PATH_NONE = 0,            // No search has ended yet.
    TC_PATH_COMPLETE = 1,        // The path reaches its end.
    TC_PATH_UNREACHABLE = 2,     // No path does.
    TC_PATH_START_OFF_MESH = 3,  // There is no ground near the start.
    TC_PATH_END_OFF_MESH = 4,    // There is none near the end.
    TC_PATH_TILE_NOT_LOADED = 5, // A tile that it needs isn't loaded.
    TC_PATH_OUT_OF_NODES = 6,    // The scratch ran out.
    TC_PATH_OUTPUT_FULL = 7,     // Only its first part fitted.
    TC_PATH_STOPPED = 8,         // A corridor's route has been broken.
};

// Options of a search, to combine with `|`.
typedef uint32_t tc_path_flags;
enum {
    TC_PATH_OR_NEAREST = 1, // Gets as near as it can to any goal.
    TC_PATH_OR_NOTHING = 2, // Gives no points unless it arrives.
    TC_PATH_THOROUGH = 4,   // Shorter in clutter, for more nodes.
};

// The ends of a path to find.
typedef struct tc_path_query {
    uint32_t size;        // Set by the default.
    tc_vec3 from;         // It is snapped to the ground.
    tc_vec3 to;           // Likewise.
    tc_path_flags flags;  // None by default.
    const tc_vec3 *reach; // Unless NULL, how far to look for ground.
} tc_path_query;

// What a search found.
typedef struct tc_path {
    tc_path_status status;       // Whether it reaches its end.
    tc_path_status route_status; // The same, however few points fitted.
    size_t count;                // How many points were written.
    size_t needed;               // How many the whole path has.
    float cost;                  // Of the whole path, by the filter.
    float length;                // Through the points that were written.
} tc_path;

// Why a path has a waypoint.
typedef uint32_t tc_waypoint_kind;
enum {
    TC_WAYPOINT_START = 0,      // The path starts here.
    TC_WAYPOINT_CORNER = 1,     // It turns.
    TC_WAYPOINT_CROSSING = 2,   // It goes on into another area or tag.
    TC_WAYPOINT_LINK_START = 3, // It takes a link to the next waypoint.
    TC_WAYPOINT_LINK_END = 4,   // The link ends.
    TC_WAYPOINT_END = 5,        // The path ends.
};

// A point of a path, and what happens there.
typedef struct tc_waypoint {
    tc_vec3 position;      // At the height of the surface.
    tc_waypoint_kind kind; // Why it is there.
    uint32_t link;         // At either end of a link, its number.
    tc_area area;          // Of the ground from here on.
    tc_polygon_id polygon; // That ground's polygon or link.
} tc_waypoint;

// A path between two points, each snapped as `tc_navmesh_nearest` does it.
tc_path_query tc_path_query_default(tc_vec3 from, tc_vec3 to);

// Finds the cheapest path or one close to it, and writes its start, its corners, the ends of its
// links and its end. `tc_navmesh_scratch_bytes` sizes the scratch.
tc_status tc_navmesh_find_path(const tc_navmesh *navmesh, const tc_nav_filter *filter,
                               const tc_path_query *query, void *scratch, size_t scratch_bytes,
                               tc_vec3 *points, size_t capacity, tc_path *path);

// As `tc_navmesh_find_path`, but its points say where links start and where areas and tags change.
tc_status tc_navmesh_find_waypoints(const tc_navmesh *navmesh, const tc_nav_filter *filter,
                                    const tc_path_query *query, void *scratch, size_t scratch_bytes,
                                    tc_waypoint *waypoints, size_t capacity, tc_path *path);

// The memory of a search with so much scratch, such as `tc_navmesh_scratch_bytes`.
size_t tc_search_bytes(size_t scratch_bytes);

// Makes a search that has yet to take a step. The rest of its memory is its scratch. For another
// query, make it again in the same memory.
tc_status tc_search_create(const tc_path_query *query, void *memory, size_t bytes,
                           tc_search **search);

// Expands up to `budget` nodes, or one with a budget of 0. The path's status is `TC_PATH_NONE`
// until the search has ended, and it is then as `tc_navmesh_find_waypoints` gives it. Each step
// takes the same navmesh and filter.
tc_status tc_search_step(tc_search *search, const tc_navmesh *navmesh, const tc_nav_filter *filter,
                         uint32_t budget, tc_waypoint *waypoints, size_t capacity, tc_path *path);

// ---- Corridors and followers --------------------------------------------------------------------
//
// A corridor holds one agent's route, and keeps it under the agent and its target as they move. A
// follower does all of that for a body that moves itself, and plans when it must.

// The polygons between an agent and its target.
typedef struct tc_corridor tc_corridor;

// Steers a body, such as a mover or a robot, to a target that may move too.
typedef struct tc_follower tc_follower;

// The most corners that `tc_corridor_get_corners` gives.
#define TC_MAX_CORNERS 16U

// What `tc_corridor_get_info` gives.
typedef struct tc_corridor_info {
    tc_nav_point position; // Where the agent is.
    tc_nav_point target;   // Where the corridor ends.
    tc_path_status status; // Whether that is the goal, and if not, why.
    bool has_arrived;      // Whether the agent is at its goal.
    bool needs_route;      // Whether it is time to plan again.
} tc_corridor_info;

// How a follower's body or an agent of a crowd is getting on.
typedef uint32_t tc_agent_status;
enum {
    TC_AGENT_MOVING = 0,   // It is on its way.
    TC_AGENT_ARRIVED = 1,  // It is at its goal, or has none.
    TC_AGENT_ON_LINK = 2,  // It is crossing a link.
    TC_AGENT_BLOCKED = 3,  // It can't arrive, and goes on once it can.
    TC_AGENT_WAITING = 4,  // In a crowd, it has no route yet.
    TC_AGENT_OFF_MESH = 5, // A follower's body has left the ground.
};

// Where a body should go in this frame.
typedef struct tc_heading {
    tc_agent_status status; // How it is getting on.
    tc_path_status reason;  // If it is blocked, why.
    uint32_t link;          // If it is on a link, that link's number.
    tc_vec3 direction;      // A level unit vector, or zero to stand still.
    float distance;         // The farthest to go before asking again.
    tc_vec3 point;          // What it is heading for.
} tc_heading;

// The memory of a corridor that holds so many polygons. It takes a longer route in parts.
size_t tc_corridor_bytes(size_t polygons);

// Makes a corridor for an agent at `position`, with no route.
tc_status tc_corridor_create(tc_vec3 position, void *memory, size_t bytes, tc_corridor **corridor);

// Finds a route and follows it. The agent is put at the query's start. `status` may be NULL.
tc_status tc_corridor_plan(tc_corridor *corridor, const tc_navmesh *navmesh,
                           const tc_nav_filter *filter, const tc_path_query *query, void *scratch,
                           size_t scratch_bytes, tc_path_status *status);

// As `tc_corridor_plan`, with the route of a search that has ended.
tc_status tc_corridor_follow(tc_corridor *corridor, const tc_navmesh *navmesh,
                             const tc_nav_filter *filter, const tc_search *search,
                             tc_path_status *status);

// Where the agent is, and how its route stands.
tc_status tc_corridor_get_info(const tc_corridor *corridor, const tc_navmesh *navmesh,
                               const tc_nav_filter *filter, tc_corridor_info *info);

// Writes the next corners to steer for, up to `TC_MAX_CORNERS`.
tc_status tc_corridor_get_corners(const tc_corridor *corridor, const tc_navmesh *navmesh,
                                  const tc_nav_filter *filter, tc_waypoint *corners,
                                  size_t capacity, size_t *count);

// Walks the agent `distance` along its path. `stop`, which may be NULL, is `TC_WAYPOINT_END` or
// `TC_WAYPOINT_LINK_START` if it stopped at one, and else `TC_WAYPOINT_CORNER`. Where a tile ahead
// has been replaced, the agent stops with `TC_ERROR_STALE_ID`, and needs a new route.
tc_status tc_corridor_advance(tc_corridor *corridor, const tc_navmesh *navmesh,
                              const tc_nav_filter *filter, float distance, tc_waypoint_kind *stop);

// Slides the agent towards where it has steered itself. `point` is where it ends, and may be NULL.
tc_status tc_corridor_move_to(tc_corridor *corridor, const tc_navmesh *navmesh,
                              const tc_nav_filter *filter, tc_vec3 position, tc_nav_point *point);

// The same, for a goal that moves.
tc_status tc_corridor_move_target(tc_corridor *corridor, const tc_navmesh *navmesh,
                                  const tc_nav_filter *filter, tc_vec3 position,
                                  tc_nav_point *point);

// Puts the agent at the far end of the link that it has reached. `point` may be NULL.
tc_status tc_corridor_take_link(tc_corridor *corridor, const tc_navmesh *navmesh,
                                const tc_nav_filter *filter, tc_nav_point *point);

// Takes out the bends that moving has left in the next few corners.
tc_status tc_corridor_shorten(tc_corridor *corridor, const tc_navmesh *navmesh,
                              const tc_nav_filter *filter);

// The memory of a follower whose corridor holds so many polygons.
size_t tc_follower_bytes(size_t polygons);

// Makes a follower. After a teleport or a change of filter, make it again in the same memory.
tc_status tc_follower_create(void *memory, size_t bytes, tc_follower **follower);

// Says where the body should go now. Call it for each move, with a query from its feet to its
// target.
tc_status tc_follower_steer(tc_follower *follower, const tc_navmesh *navmesh,
                            const tc_nav_filter *filter, const tc_path_query *query, void *scratch,
                            size_t scratch_bytes, tc_heading *heading);

// ---- Crowds -------------------------------------------------------------------------------------
//
// Many agents on one navmesh, who avoid each other and never overlap. Orders take effect at the
// next step.

// A pool of agents. It keeps no pointer to its navmesh.
typedef struct tc_crowd tc_crowd;

// Names an agent of a crowd.
typedef struct tc_agent_id {
    uint64_t bits;
} tc_agent_id;

// The most filters that a crowd's agents can choose from.
#define TC_MAX_CROWD_FILTERS 32U

// What a crowd has room for.
typedef struct tc_crowd_def {
    uint32_t size;         // Set by the default.
    size_t max_agents;     // As given to the default.
    size_t route_polygons; // Of its route, each agent holds 64.
    size_t scratch_bytes;  // With 0, ample for the navmesh as it is now.
} tc_crowd_def;

// An agent's size and abilities, in the world's units and seconds.
typedef struct tc_agent_def {
    uint32_t size;      // Set by the default.
    float radius;       // What it keeps clear of other agents.
    float speed;        // Its top speed.
    float acceleration; // How fast it changes its velocity.
    float link_speed;   // With 0, it waits for `tc_crowd_finish_link`.
    uint8_t filter;     // Which of a step's filters it takes: 0.
    uint8_t priority;   // It gives way to a higher one: 0.
} tc_agent_def;

// An agent, as the last step left it.
typedef struct tc_agent {
    tc_agent_id id;         // Which one it is.
    tc_vec3 position;       // Of its feet.
    tc_vec3 velocity;       // It is level.
    tc_vec3 corner;         // The next of its path.
    float distance_left;    // Along its path.
    tc_agent_status status; // How it is getting on.
    tc_path_status reason;  // If it is blocked, why.
    uint32_t link;          // If it is on a link, that link's number.
} tc_agent;

// What can happen to an agent.
typedef uint32_t tc_event_kind;
enum {
    TC_EVENT_ARRIVED = 0,      // It has arrived, for the first time.
    TC_EVENT_LINK_STARTED = 1, // Play the jump or the climb.
    TC_EVENT_LINK_ENDED = 2,   // It is at the link's far end.
};

// Something that happened in the last step.
typedef struct tc_event {
    tc_agent_id agent;  // To whom.
    tc_event_kind kind; // What.
    uint32_t link;      // The link's number, if any.
} tc_event;

// Room for so many agents.
tc_crowd_def tc_crowd_def_default(size_t max_agents);

// The memory that a crowd on this navmesh takes.
size_t tc_crowd_bytes(const tc_navmesh *navmesh, const tc_crowd_def *def);

// Makes a crowd with no agents, for navmeshes with this one's settings.
tc_status tc_crowd_create(const tc_navmesh *navmesh, const tc_crowd_def *def, void *memory,
                          size_t bytes, tc_crowd **crowd);

// As `tc_scene_copy`. Both must have the same `route_polygons`, and navmeshes of the same settings.
tc_status tc_crowd_copy(tc_crowd *crowd, const tc_crowd *original);

// Moves every agent on by `seconds`, and plans routes for up to `budget` nodes, or one with a
// budget of 0. `filters` may be NULL, with a count of 0, unless an agent takes any but the first.
tc_status tc_crowd_step(tc_crowd *crowd, const tc_navmesh *navmesh,
                        const tc_nav_filter *const *filters, size_t filter_count, float seconds,
                        uint32_t budget);

// An agent that takes links at its top speed.
tc_agent_def tc_agent_def_default(float radius, float speed, float acceleration);

// Adds an agent that stays where it is.
tc_status tc_crowd_add_agent(tc_crowd *crowd, const tc_agent_def *def, tc_vec3 position,
                             tc_agent_id *agent);

// Removes an agent.
tc_status tc_crowd_remove_agent(tc_crowd *crowd, tc_agent_id agent);

// Changes an agent's size and abilities.
tc_status tc_crowd_set_agent(tc_crowd *crowd, tc_agent_id agent, const tc_agent_def *def);

// Sends an agent to a point, which may move a little in each frame.
tc_status tc_crowd_send_to(tc_crowd *crowd, tc_agent_id agent, tc_vec3 goal);

// Sends an agent after another.
tc_status tc_crowd_chase(tc_crowd *crowd, tc_agent_id agent, tc_agent_id target);

// Has an agent go at a velocity, as a player does.
tc_status tc_crowd_drive(tc_crowd *crowd, tc_agent_id agent, tc_vec3 velocity);

// Has an agent stay where it is. It still makes way for others.
tc_status tc_crowd_stop(tc_crowd *crowd, tc_agent_id agent);

// Says where the game itself has moved an agent. The others avoid it, and the crowd doesn't move
// it.
tc_status tc_crowd_place(tc_crowd *crowd, tc_agent_id agent, tc_vec3 position, tc_vec3 velocity);

// Puts an agent somewhere else, from where it goes on to its goal.
tc_status tc_crowd_teleport(tc_crowd *crowd, tc_agent_id agent, tc_vec3 position);

// Has an agent plan again, as it must after its filter has changed.
tc_status tc_crowd_replan(tc_crowd *crowd, tc_agent_id agent);

// Puts an agent that is on a link at its far end, once there is room.
tc_status tc_crowd_finish_link(tc_crowd *crowd, tc_agent_id agent);

// One agent's state.
tc_status tc_crowd_get_agent(const tc_crowd *crowd, tc_agent_id agent, tc_agent *state);

// Writes every agent's state. Too small an array is `TC_ERROR_FULL`.
tc_status tc_crowd_get_agents(const tc_crowd *crowd, tc_agent *agents, size_t capacity,
                              size_t *count);

// Writes what happened in the last step. Room for three events for each agent is enough.
tc_status tc_crowd_get_events(const tc_crowd *crowd, tc_event *events, size_t capacity,
                              size_t *count);

// ---- Debug drawing ------------------------------------------------------------------------------
//
// Each function sends lines and triangles in world space to your renderer, and keeps nothing.

// Draws a line, `width` pixels wide. A point has equal ends. The colour is 0xRRGGBBAA.
typedef void (*tc_line_fn)(tc_vec3 from, tc_vec3 to, uint32_t color, float width, void *context);

// Draws a triangle, which is anticlockwise from its front.
typedef void (*tc_triangle_fn)(tc_vec3 a, tc_vec3 b, tc_vec3 c, uint32_t color, void *context);

// Your renderer.
typedef struct tc_drawer {
    uint32_t size;           // Set by the default.
    tc_line_fn line;         // It is needed.
    tc_triangle_fn triangle; // With NULL, a triangle is drawn as three lines.
    void *context;           // For both.
} tc_drawer;

// A renderer of lines alone.
tc_drawer tc_drawer_default(tc_line_fn line, void *context);

// Draws a mesh's triangles.
tc_status tc_draw_mesh(const tc_drawer *drawer, const tc_mesh *mesh);

// Draws a scene's shapes.
tc_status tc_draw_scene(const tc_drawer *drawer, const tc_scene *scene);

// Draws a navmesh's areas, doors and links.
tc_status tc_draw_navmesh(const tc_drawer *drawer, const tc_navmesh *navmesh);

// Draws a streamer's obstacles.
tc_status tc_draw_obstacles(const tc_drawer *drawer, const tc_streamer *streamer);

// Draws a path's points, just above its navmesh.
tc_status tc_draw_path(const tc_drawer *drawer, const tc_navmesh *navmesh, const tc_vec3 *points,
                       size_t count);

// Draws the polygons of a corridor's route.
tc_status tc_draw_corridor(const tc_drawer *drawer, const tc_navmesh *navmesh,
                           const tc_corridor *corridor);

// Draws a crowd's agents.
tc_status tc_draw_crowd(const tc_drawer *drawer, const tc_crowd *crowd);

#ifdef __cplusplus
}
#endif

#endif
