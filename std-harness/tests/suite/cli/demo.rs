//! `trailcast demo`.

use crate::support::{folder::*, *};

#[test]
fn the_demo_goes_upstairs_shoots_through_glass_and_writes_what_it_says() {
    let folder = Folder::new();
    let demo = folder.json("demo --out a/b");
    assert_eq!(demo["route"]["status"], "complete");
    assert_near(number(&demo["route"]["points"].as_array().unwrap().last().unwrap()[1]), 3.6, 0.2);
    assert_eq!(
        [&demo["shot"]["touches"][1]["name"], &demo["shot"]["block"]["name"]],
        ["glass_screen", "building_wall"]
    );
    let files: Vec<_> = demo["paths"]
        .as_array()
        .unwrap()
        .iter()
        .map(|path| folder.read(path.as_str().unwrap()))
        .collect();
    assert_eq!(files.iter().filter(|file| file.starts_with(b"\x89PNG")).count(), 3);

    folder.json("bake a/b/level.obj -o again.nav");
    assert_eq!(folder.read("again.nav"), folder.read("a/b/level.nav"));
}
