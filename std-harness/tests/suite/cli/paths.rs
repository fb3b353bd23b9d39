//! `trailcast path` with area costs, and with the guide that `bake --guide` stores.

use serde_json::Value;

use crate::support::{folder::*, open_world::OpenWorld, *};

#[test]
fn a_path_takes_a_road_or_a_cheap_link_and_gives_its_cost() {
    let folder = Folder::new();
    folder.write_level("floor.obj", &floor([0.0, 60.0], 0.0, [0.0, 30.0]));
    folder.write(
        "marks.toml",
        "[[volumes]]\nmin = [-1, -1, 4.8]\nmax = [61, 1, 31]\narea = 1\n\
         [[links]]\nfrom = [1, 0, 1]\nto = [5.5, 0, 4]\narea = 2\n",
    );
    folder.json("bake floor.obj --config marks.toml -o floor.nav");
    let cost = |flags: &str| number(&folder.json(&format!("path floor.nav {flags}"))["cost"]);
    let shore = "--from 20,0,5 --to 28,0,5";
    assert_near(cost(shore), 8.0, 1e-3);
    assert_near(cost(&format!("{shore} --cost 1=10")), 8.0 + 0.4 * 99_f64.sqrt(), 0.05);
    assert_near(cost(&format!("{shore} --cost 9=0.1")), 8.0, 1e-3);
    assert_near(
        cost("--from 1.2,0,1 --to 5.5,0,3.7 --cost 2=0.01"),
        0.5 + 0.01 * 4.5_f64.hypot(3.0),
        1e-3,
    );

    let [text, _] = folder.run(&format!("path floor.nav {shore} --cost 1=3"), 0);
    assert!(text.lines().next().unwrap().contains(", cost 9.13"), "{text}");
}

#[test]
fn with_a_guide_a_long_path_is_found_in_few_nodes() {
    let folder = Folder::new();
    folder.write_level("world.obj", &OpenWorld::new(1, 400.0, 14.0).triangles());
    folder.write("guide.toml", "guide = true\n");
    let plain = folder.json("bake world.obj -o plain.nav");
    let guided = folder.json("bake world.obj --guide -o guided.nav");
    folder.json("bake world.obj --config guide.toml -o again.nav");
    assert!(folder.read("again.nav") == folder.read("guided.nav"));
    let added = folder.read("guided.nav").len() - folder.read("plain.nav").len();
    assert_eq!([&plain["guide_bytes"], &guided["guide_bytes"]], [0, added - 8]);
    assert_eq!(folder.json("inspect guided.nav")["guide_bytes"], guided["guide_bytes"]);

    let across = |call: &str| -> Value {
        folder.json(&format!("path {call} --from 75,0,360 --to 325,0,40 --snap 9,1,9"))
    };
    assert_eq!(across("plain.nav --max-nodes 4096")["status"], "out_of_nodes");
    let [best, path] = ["plain.nav", "guided.nav --max-nodes 4096"].map(across);
    assert_eq!([&best["status"], &path["status"]], ["complete"; 2]);
    assert!(
        number(&path["length"]) <= 1.01 * number(&best["length"])
            && number(&best["length"]) > 1000.0
    );

    let picture = |call: &str| {
        folder.run(&format!("render {call} --top-down -o picture.svg"), 0);
        String::from_utf8(folder.read("picture.svg")).unwrap()
    };
    assert!(
        picture("guided.nav --gates").contains("gate") && !picture("guided.nav").contains("gate")
    );
}
