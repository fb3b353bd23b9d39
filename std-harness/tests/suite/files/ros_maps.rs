//! ROS occupancy maps, checked against their own pixels in `f64`.

use std::fs;

use fastrand::Rng;
use glam::DVec2;
use trailcast::{BakeSettings, PathStatus, Vec3};
use trailcast_std::{Level, LevelOptions, World, read::map};

use super::assert_fails;
use crate::support::{
    data::data,
    folder::{Folder, number},
    seeds,
};

const YAML: &str = "image: a.pgm\nresolution: 0.05\norigin: [-1.0, 2.0, 0.0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n";

/// Which pixels are free, with the top row first, as in the file.
struct Pixels {
    size: [usize; 2],
    are_free: Vec<bool>,
    origin: DVec2,
    yaw: f64,
    resolution: f64,
}

impl Pixels {
    fn new(size: [usize; 2], is_free: impl Fn(usize, usize) -> bool) -> Self {
        let are_free =
            (0..size[0] * size[1]).map(|at| is_free(at % size[0], size[1] - 1 - at / size[0]));
        Self {
            size,
            are_free: are_free.collect(),
            origin: DVec2::new(-1.0, 2.0),
            yaw: 0.0,
            resolution: 0.05,
        }
    }

    fn of_pgm(name: &str, free_thresh: f64, origin: f64) -> Self {
        let bytes = fs::read(data(&format!("levels/ros/{name}.pgm"))).unwrap();
        let head = String::from_utf8_lossy(&bytes[..200]).into_owned();
        let mut words = head
            .lines()
            .filter(|line| !line.starts_with('#'))
            .flat_map(str::split_whitespace)
            .skip(1);
        let size: [usize; 2] = [(); 2].map(|()| words.next().unwrap().parse().unwrap());
        let greys = &bytes[bytes.len() - size[0] * size[1]..];
        let are_free =
            greys.iter().map(|&grey| 1.0 - f64::from(grey) / 255.0 <= free_thresh).collect();
        Self { size, are_free, origin: DVec2::splat(origin), yaw: 0.0, resolution: 0.05 }
    }

    fn greys(&self) -> Vec<u8> {
        self.are_free.iter().map(|&is_free| if is_free { 254 } else { 0 }).collect()
    }

    fn pgm(&self) -> Vec<u8> {
        [format!("P5\n{} {}\n255\n", self.size[0], self.size[1]).into(), self.greys()].concat()
    }

    fn level(&self) -> Level {
        let origin = format!("{}, {}, {}", self.origin.x, self.origin.y, self.yaw);
        let yaml =
            YAML.replace("0.05", &self.resolution.to_string()).replace("-1.0, 2.0, 0.0", &origin);
        map::parse(yaml.as_bytes(), &self.pgm(), 1.0).unwrap()
    }

    fn is_free(&self, [column, row]: [i64; 2]) -> bool {
        let [width, height] = self.size.map(|side| side as i64);
        (0..width).contains(&column)
            && (0..height).contains(&row)
            && self.are_free[((height - 1 - row) * width + column) as usize]
    }

    fn to_map(&self, pixels: DVec2) -> Vec3 {
        let point = self.origin + DVec2::from_angle(self.yaw).rotate(pixels * self.resolution);
        Vec3::new(point.x as f32, point.y as f32, 0.0)
    }

    fn to_pixels(&self, point: Vec3) -> DVec2 {
        DVec2::from_angle(-self.yaw)
            .rotate(DVec2::new(point.x.into(), point.y.into()) - self.origin)
            / self.resolution
    }

    /// Whether a disc stays on free pixels as it moves between two points. All is in pixels.
    fn is_clear(&self, [from, to]: [DVec2; 2], radius: f64) -> bool {
        let [first, last] =
            [from.min(to) - radius, from.max(to) + radius].map(|it| it.floor().as_i64vec2());
        let places =
            (first.y..=last.y).flat_map(|row| (first.x..=last.x).map(move |column| [column, row]));
        places.filter(|&place| !self.is_free(place)).all(|place| {
            let low = DVec2::from(place.map(|it| it as f64));
            let from_corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| {
                let along =
                    (low + corner - from).dot(to - from) / from.distance_squared(to).max(1e-30);
                from.lerp(to, along.clamp(0.0, 1.0)).distance(low + corner)
            });
            let from_ends = [from, to].map(|end| end.distance(end.clamp(low, low + 1.0)));
            from_corners.into_iter().chain(from_ends).all(|distance| distance >= radius)
        })
    }

    /// The regions in which a disc can move, each as the points that it has of a lattice of half pixels.
    fn regions(&self, radius: f64) -> Vec<Vec<DVec2>> {
        let [width, height] = self.size.map(|side| 2 * side + 1);
        let point = |at: usize| DVec2::new((at % width) as f64, (at / width) as f64) / 2.0;
        let is_open =
            |at: DVec2| self.is_free(at.as_i64vec2().into()) && self.is_clear([at; 2], radius);
        let mut unseen: Vec<bool> = (0..width * height).map(|at| is_open(point(at))).collect();
        let mut regions = Vec::new();
        for seed in 0..unseen.len() {
            let mut region = Vec::new();
            let mut stack = vec![seed];
            while let Some(at) = stack.pop() {
                if std::mem::take(&mut unseen[at]) {
                    region.push(point(at));
                    stack.extend([at - 1, at + 1, at - width, at + width]);
                }
            }
            regions.extend((!region.is_empty()).then_some(region));
        }
        regions
    }

    /// No part of the navmesh and no path brings the disc onto a pixel that isn't free, and the robot
    /// gets wherever it could with two pixels to spare. Returns how many paths showed that.
    fn assert_navigated(&self, name: &str, level: &Level, radius: f32) -> usize {
        let mut settings = BakeSettings::default();
        settings.agent_radius = radius;
        let world = World::bake(level, &settings).unwrap();
        let name = format!("{name}, radius {radius}");
        let radius = f64::from(radius) / self.resolution;
        let assert_clear = |ends: [Vec3; 2]| {
            assert!(
                self.is_clear(ends.map(|it| self.to_pixels(it)), radius),
                "{name}: {ends:?} is too near a wall"
            );
        };
        for (_, polygon) in world.navmesh().polygons() {
            let corners: Vec<Vec3> = polygon.corners().collect();
            corners
                .iter()
                .zip(corners.iter().cycle().skip(1))
                .for_each(|(&from, &to)| assert_clear([from, to]));
        }
        let mut paths = 0;
        for region in self.regions(radius + 1.0) {
            for &goal in region.iter().step_by(1 + region.len() / 300) {
                let [from, to] = [region[0], goal].map(|it| self.to_map(it));
                let path = world.find_path(from, to).unwrap();
                assert_eq!(
                    path.status,
                    PathStatus::Complete,
                    "{name}: {from:?} to {to:?}, in {}",
                    region.len()
                );
                assert!(
                    path.points.last().unwrap().distance(to) < self.resolution as f32,
                    "{name}: {path:?} to {to:?}"
                );
                path.points.windows(2).for_each(|ends| assert_clear([ends[0], ends[1]]));
                paths += 1;
            }
        }
        paths
    }
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn a_robot_keeps_to_the_free_pixels_of_real_maps_and_passes_their_gaps() {
    let depot = Pixels::of_pgm("depot", 0.25, 0.0);
    let mut masked = Pixels::of_pgm("depot_keepout", 0.65, 0.0);
    masked
        .are_free
        .iter_mut()
        .zip(&depot.are_free)
        .for_each(|(is_free, in_map)| *is_free &= in_map);
    let plain = LevelOptions::default();
    let with_mask = LevelOptions::default().with_keep_out(data("levels/ros/depot_keepout.yaml"));
    let sandbox = Pixels::of_pgm("tb3_sandbox", 0.196, -10.0);
    for (name, pixels, options) in
        [("depot", depot, &plain), ("depot", masked, &with_mask), ("tb3_sandbox", sandbox, &plain)]
    {
        let level = Level::open_with(data(&format!("levels/ros/{name}.yaml")), options).unwrap();
        for radius in
            [0.1, 0.105, 0.13, 0.15, 0.175, 0.2, 0.22, 0.25, 0.3, 0.33, 0.35, 0.4, 0.45, 0.5]
        {
            assert!(pixels.assert_navigated(name, &level, radius) > 50);
        }
    }
}

#[test]
fn a_robot_keeps_to_the_free_pixels_of_random_maps_and_passes_their_gaps() {
    for seed in seeds(16) {
        let mut rng = Rng::with_seed(seed);
        let walls: Vec<_> = (0..14)
            .map(|_| {
                (
                    DVec2::new(rng.f64(), rng.f64()) * 150.0,
                    DVec2::from_angle(rng.f64() * 7.0),
                    rng.f64().powi(2) * 50.0,
                )
            })
            .collect();
        let is_free = |column: usize, row: usize| {
            let point = DVec2::new(column as f64, row as f64);
            let is_on = |&(middle, way, reach): &(DVec2, DVec2, f64)| {
                (point - middle).perp_dot(way).abs() < 0.6
                    && (point - middle).dot(way).abs() < 0.6 + reach
            };
            !walls.iter().any(is_on)
        };
        let mut pixels = Pixels::new([150, 140], is_free);
        pixels.resolution = [0.05, 0.025, 0.1, 0.04][seed as usize % 4];
        pixels.yaw = if seed % 3 == 2 { rng.f64() * 6.0 } else { 0.0 };
        let radius = 0.1 + 0.3 * rng.f32();
        assert!(pixels.assert_navigated(&format!("seed {seed}"), &pixels.level(), radius) > 0);
    }
}

/// Two rooms of 3 by 3, and a door at the top of the wall between them.
fn two_rooms() -> Pixels {
    Pixels::new([121, 60], |column, row| column != 60 || row >= 40)
}

fn png(pixels: &Pixels, color: png::ColorType, channels: impl Fn(u8) -> Vec<u8>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixels.size[0] as u32, pixels.size[1] as u32);
    encoder.set_color(color);
    let data: Vec<u8> = pixels.greys().into_iter().flat_map(channels).collect();
    encoder.write_header().unwrap().write_image_data(&data).unwrap();
    bytes
}

#[test]
fn every_form_of_a_map_has_the_clean_ones_floor() {
    let pixels = two_rooms();
    let floor_of = |yaml: &str, image: &[u8]| {
        let level = map::parse(yaml.as_bytes(), image, 1.0).expect(yaml);
        level.triangles().take(level.objects[0].triangles.len()).collect::<Vec<_>>()
    };
    let pgm = |head: &str, grey: fn(u8) -> Vec<u8>| {
        [head.into(), pixels.greys().into_iter().flat_map(grey).collect::<Vec<_>>()].concat()
    };
    let clean = floor_of(YAML, &pixels.pgm());
    let forms = [
        (
            format!("\u{feff}---\n# saved\n{YAML}mode: Trinary\n").replace('\n', "\r\n"),
            pixels.pgm(),
        ),
        (
            YAML.replace("[-1.0, 2.0, 0.0]", "\n  - -1\n  - 2\n  - -0.000000")
                .replace(": 0\n", ": false\n"),
            pixels.pgm(),
        ),
        (
            YAML.into(),
            pgm("P5\n# CREATOR: map_saver.cpp 0.050 m/pix\n121 60\n255\n", |it| vec![it]),
        ),
        (YAML.into(), pgm("P2 121 60 255\n", |it| format!("{it}\n").into())),
        (YAML.into(), pgm("P5 121 60 65535\n", |it| vec![it; 2])),
        (YAML.into(), pgm("P5 121 60 255\n", |it| vec![it.max(205)])),
        (YAML.replace("negate: 0", "negate: 1"), pgm("P5 121 60 255\n", |it| vec![!it])),
        (
            format!("{YAML}mode: raw"),
            pgm("P5 121 60 255\n", |it| vec![if it == 0 { 255 } else { 0 }]),
        ),
        (format!("{YAML}mode: scale"), pgm("P5 121 60 255\n", |it| vec![it.max(150)])),
        (YAML.into(), png(&pixels, png::ColorType::Rgb, |it| vec![255, it, 255])),
        (YAML.into(), png(&pixels, png::ColorType::GrayscaleAlpha, |it| vec![254, it + 1])),
    ];
    for (number, (yaml, image)) in forms.iter().enumerate() {
        assert!(floor_of(yaml, image) == clean, "{number}");
    }
    let unknown_is_free =
        map::parse(YAML.replace("0.196", "0.25").as_bytes(), &forms[5].1, 1.0).unwrap();
    assert_eq!(unknown_is_free.objects[0].triangles.len(), 2);
}

#[test]
fn a_fault_in_a_map_is_named() {
    let image = two_rooms().pgm();
    for (yaml, image, words) in [
        (YAML.replace("resolution", "size"), &image[..], "resolution"),
        (YAML.replace("0.05", "0"), &image, "its resolution, 0,"),
        (YAML.replace("0.196", "0.9"), &image, "in that order"),
        (format!("{YAML}mode: fancy"), &image, "trinary, scale or raw"),
        (YAML.into(), &image[..999], "not a sound PGM"),
        (YAML.into(), b"P5 1 1 255\n\0", "no pixel is free"),
        (YAML.into(), b"P5 20000 20000 255\n\0", "the limit is 268435456 pixels"),
    ] {
        assert_fails(map::parse(yaml.as_bytes(), image, 1.0), words);
    }
}

#[test]
fn the_command_takes_a_map_and_its_mask_to_a_path_in_the_maps_frame() {
    let folder = Folder::new();
    folder.write("map.yaml", YAML);
    folder.write("a.pgm", two_rooms().pgm());
    folder.write("mask.yaml", YAML.replace("a.pgm", "mask.pgm").replace("0.05", "1"));
    folder.write("mask.pgm", Pixels::new([6, 3], |column, row| [column, row] != [3, 2]).pgm());
    let path = |flags: &str| {
        folder.json(&format!("bake map.yaml -o a.nav --agent-radius 0.2{flags}"));
        folder.json("path a.nav --from 0,3,0 --to 4,3,0")
    };
    // The door's lower jamb is at 2,4.
    let through = path("");
    assert!(
        through["status"] == "complete" && (4.6..4.9).contains(&number(&through["length"])),
        "{through}"
    );
    assert_eq!(path(" --keep-out mask.yaml")["status"], "unreachable");
    let lidar = folder.json("raycast map.yaml --from 0,3,0.3 --dir 1,0,0");
    assert!(lidar["block"]["distance"] == 2.0 && lidar["block"]["name"] == "occupied", "{lidar}");
    assert_eq!(
        folder.json("explain map.yaml --at 0,3,0 --to 4,3,0 --agent-radius 0.6")["cause"],
        "radius"
    );
    folder.json("render map.yaml --agent-radius 0.2 -o a.png --size 64x64");
    folder.fails("bake map.yaml -o a.pgm", 1, "is an input");
    folder.fails("bake map.yaml -o a.nav --up y", 2, "always has z up");
    folder.fails("bake a.pgm -o a.nav", 1, "give the YAML");
    folder.fails(
        "bake level.obj -o a.nav --keep-out mask.yaml",
        1,
        "--keep-out is for an occupancy map",
    );
}
