//! A bullet through glass, as a game server resolves it: against the level, and against hitboxes
//! that were rewound to what the shooter saw. Run it with `cargo run --example bullet`.

use trailcast::{
    Geometry, Hit, HitBuffer, Motion, Query, Ray, Response, Rotation, Scene, SceneSize, Shape,
    Transform,
};

const NAMES: [&str; 5] =
    ["a window", "a glass door", "the back wall", "a player's body", "a player's head"];
const GLASS: u32 = 1 << 0;
const SOLID: u32 = 1 << 1;

fn main() -> trailcast::Result<()> {
    let size = SceneSize::new(3, 0, 0);
    let mut level = Scene::new(&size, vec![0; size.storage_bytes()])?;
    let pane = Geometry::cuboid([0.01, 1.2, 1.0]);
    let wall = Geometry::cuboid([0.2, 3.0, 6.0]);
    let ajar = Transform::at([6.0, 1.2, 0.0]).with_rotation(Rotation::about([0.0, 1.0, 0.0], 0.5));
    level.add_shape(&Shape::new(0, pane).at([3.0, 1.5, 0.0]).with_layers(GLASS))?;
    level.add_shape(&Shape::new(1, pane).with_transform(ajar).with_layers(GLASS))?;
    level.add_shape(&Shape::new(2, wall).at([12.0, 3.0, 0.0]).with_layers(SOLID))?;

    let mut hitboxes = Scene::new(&size, vec![0; size.storage_bytes()])?;
    let hitbox = |id: u32, geometry: Geometry| {
        Shape::new(id, geometry).with_layers(SOLID).with_motion(Motion::Dynamic)
    };
    let body = hitboxes.add_shape(&hitbox(3, Geometry::capsule(0.3, 0.45)))?;
    let head = hitboxes.add_shape(&hitbox(4, Geometry::sphere(0.15)))?;

    let shot = Ray::new([0.0, 1.65, 0.0], [1.0, 0.0, 0.0], 100.0)?;
    let bullet =
        Query::new().filter(
            |shape: &Shape| if shape.layers == GLASS { Response::Touch } else { Response::Block },
        );
    let mut hits = HitBuffer::new([Hit::EMPTY; 8]);
    for (moment, z) in [("As the shooter saw it", 0.05), ("As it is now", 0.9)] {
        hitboxes.move_shape(body, [9.0, 0.75, z])?;
        hitboxes.move_shape(head, [9.0, 1.65, z])?;
        level.raycast(&shot, &bullet, &mut hits);
        hitboxes.gather(&shot, &bullet, &mut hits);

        println!("{moment}:");
        let mut damage: f32 = 100.0;
        for touch in hits.touches() {
            damage *= 0.8;
            println!("  through {} after {:.2} m", NAMES[touch.id as usize], touch.distance);
        }
        if let Some(block) = hits.block() {
            println!(
                "  into {} after {:.2} m, for {damage:.0} damage",
                NAMES[block.id as usize], block.distance
            );
        }
    }
    Ok(())
}
