//! Batches of queries, as spreadsheets and scripts save them.

use serde_json::Value;
use trailcast::Vec3;
use trailcast_harness::read::batch::{self, Batch, Role};

use super::{assert_fails, utf16};
use crate::support::{floor, folder::Folder};

const VECTORS: [Vec3; 2] = [Vec3::new(1.5, -2.0, 3.0), Vec3::new(4.0, 5.0, 6.0)];

fn parse(bytes: impl AsRef<[u8]>) -> anyhow::Result<Batch> {
    batch::parse(bytes.as_ref(), Role::End)
}

fn vectors(batch: &Batch) -> Vec<[Vec3; 2]> {
    batch.rows.iter().map(|row| row.vectors).collect()
}

#[test]
fn dialects_of_a_batch_give_the_same_rows() {
    let dialects = [
        "1.5,-2,3,4,5,6",
        "1.5,-2,3,4,5,6,\"a \"\"note\"\"\n9,9,9,9,9,9\nof three lines\"",
        "1.5,-2,3,4,5,6,5\" pipe",
        "sx,sy,sz,ex,ey,ez,note\r\n1.5, -2, 3, 4, 5, 6, a long note; with more\r\n",
        "\u{feff}Run 7\n\nx\ty\tz\tx\ty\tz\tok\tlength\n\t\t\n1,5\t-2\t3\t4\t5\t6\t1\t14,2\n",
        "1,5;-2;3;4;5;6\r;;;;;",
        "# note\n  1.5  -2 3 4 5 6  ",
        "# 9,9,9,9,9,9\n#9 9 9 9 9 9\n1.5,-2,3 4,5,6",
        "\"1,5\",\"-2\",\"3\",\"4\",\"5\",\"6\"",
    ];
    for dialect in dialects {
        assert_eq!(vectors(&parse(dialect).expect(dialect)), [VECTORS], "{dialect}");
    }
}

#[test]
fn a_fault_in_a_batch_names_its_line_and_is_never_taken_for_a_header() {
    for (text, line) in [
        ("1,2,3,4,5", 1),
        ("a,b,c,d,e,f\n2,NA,NA,NA,NA,NA\n1,2,3,4,5,6", 2),
        ("2.0f,0f,0f,0f,0f,1f\n1,2,3,4,5,6", 1),
        ("l,2,3,4,5,6", 1),
        ("1,,3,4,5,6,7", 1),
        ("a,b\n1,2,3,4,5,6\na,b", 3),
        ("1 2 3 4 5 inf", 1),
        ("1 2 3 4 5 1e39", 1),
        ("n/a,n/a,n/a,n/a,n/a,n/a\n1,2,3,4,5,6", 1),
        ("name,sx,sy,sz,ex,ey,ez\nfirst,n/a,n/a,n/a,n/a,n/a,n/a\nb,1,2,3,4,5,6", 2),
        ("name,sx,sy,sz,ex,ey,ez\nfirst,,,,,,\nb,1,2,3,4,5,6", 2),
        ("name,sx,sy,sz,ex,ey,ez\nhall, 2,1,2,3,4,5,6", 2),
        ("name,sx,sy,sz,ex,ey,ez\n\"a,1,2,3,4,5,6\nb,1,2,3,4,5,6", 2),
        ("name,sx,sy,sz,ex,ey,ez\n\n\"a,1,2,3,4,5,6\n\"b\",1,2,3,4,5,6", 3),
        ("1,2,3,4,5,6,\"\n1,2,3,4,5,6,\"", 1),
        ("sx sy sz ex ey ez note\n\"2\" 3 0 4 9 0 8 \"a\"", 2),
        ("Trip id sx sy sz ex ey ez speed\n7 3 1 1 9 1 1 2", 2),
        ("door,3,0,,,,\nhall,3,0,4,9,0,8", 1),
        ("door,TBD,TBD,TBD,TBD,TBD,TBD\nhall,3,0,4,9,0,8", 1),
        ("name,sx,sy,sz,ex,ey,ez\n#1,1,2,3,4,5,6\n#2,,,,,,", 3),
        ("1,2,3,4,5,6\n#DIV/0!,2,3,4,5,6", 2),
    ] {
        let message = parse(text).unwrap_err().to_string();
        assert!(message.starts_with(&format!("line {line}: ")), "{text}: {message}");
    }
}

#[test]
fn a_header_says_which_columns_hold_the_vectors() {
    let dialects = [
        ",sx,sy,sz,ex,ey,ez\n0,1.5,-2,3,4,5,6",
        "id\ta\tb\tc\td\te\tf\n17\t1.5\t-2\t3\t4\t5\t6",
        "\ta\tb\tc\td\te\tf\n0\t1.5\t-2\t3\t4\t5\t6",
        "2026 survey\nName,Start X (m),Start Y (m),Start Z (m),End X (m),End Y (m),End Z (m)\nmain hall,1.5,-2,3,4,5,6",
        "to.x;to.y;to.z;from.x;from.y;from.z\n4;5;6;1,5;-2;3",
        "id,sx,sy,sz,ex,ey,ez\n# these rows were all checked on the new level\n1,1.5,-2,3,4,5,6",
        "end_pos_x,end_pos_y,end_pos_z,start_pos_x,start_pos_y,start_pos_z\nm,m,m,m,m,m\n4,5,6,1.5,-2,3",
        "Query set for the first floor of the level\nRun 3 of 12 on 2026\n1.5,-2,3,4,5,6",
        "# No path should fail in this file\nName of the set is the first\n1.5 -2 3 4 5 6",
        "trial,start_x_m,start_y_m,start_z_m,box_x,box_y,box_z,end_x_m,end_y_m,end_z_m\n1,1.5,-2,3,9,9,9,4,5,6",
        "\"sx\" \"sy\" \"sz\" \"ex\" \"ey\" \"ez\"\n\"1\" 1.5 -2 3 4 5 6",
        "No.,a,b,c,d,e,f\n1,1.5,-2,3,4,5,6",
        "x1 x2 y1 y2 z1 z2\n1.5 4 -2 5 3 6",
        "# ox oz oy ex ez ey\n1.5 3 -2 4 6 5",
        "endPosX,endPosY,endPosZ,startPosX,startPosY,startPosZ\n4,5,6,1.5,-2,3",
        "goal[0],goal[1],goal[2],start[0],start[1],start[2]\n4,5,6,1.5,-2,3",
        ",End,,,Start,,\nname,x,y,z,x,y,z\na,4,5,6,1.5,-2,3",
        "x2,y2,z2,x1,y1,z1\n4,5,6,1.5,-2,3",
        ",0,1,2,3,4,5\n0,1.5,-2,3,4,5,6",
        "sx,sy,sz,dx,dy,dz,ex,ey,ez\n1.5,-2,3,0,0,1,4,5,6",
        "| sx | sy | sz | ex | ey | ez |\n|---|---|---|---|---|---|\n| 1.5 | -2 | 3 | 4 | 5 | 6 |",
        "# sx,sz,sy,ex,ez,ey\n1.5 3 -2 4 6 5",
        "# columns: ex ey ez sx sy sz\n4 5 6 1.5 -2 3",
        "X (end),Y (end),Z (end),X (start),Y (start),Z (start)\n4,5,6,1.5,-2,3",
        "Start (x),Start (z),Start (y),End (x),End (z),End (y)\n1.5,3,-2,4,6,5",
        "speed,start_0,start_1,start_2,end_0,end_1,end_2\n1.2,1.5,-2,3,4,5,6",
        "start,,,end,,\n1.5,-2,3,4,5,6",
        "door,1.5,-2,3,4,5,6",
        "sep=;\nlength;x;y;z;x;y;z\n9;1,5;-2;3;4;5;6",
    ];
    for dialect in dialects {
        for bytes in [dialect.into(), utf16(&format!("\u{feff}{dialect}"), u16::to_le_bytes)] {
            assert_eq!(vectors(&parse(bytes).expect(dialect)), [VECTORS], "{dialect}");
        }
    }
}

#[test]
fn a_comma_that_may_not_be_a_decimal_mark_is_refused() {
    assert_fails(
        parse(b"0\t0\t0\t1\t1\t1\n1,500\t0\t0\t1\t1\t1"),
        "line 2: \"1,500\" could be 1.500 or 1500",
    );
    assert_fails(parse(b"a,b,c,d,e,f\n1,5,2,3,4,5,6"), "line 2: the row has 7 fields");
    for settled in ["1,500;0;0;1;1;1", "1,500\t0\t0\t1\t1\t0,25"] {
        assert_eq!(parse(settled).unwrap().rows[0].vectors[0].x, 1.5);
    }
}

#[test]
fn every_row_is_read_with_its_line_whatever_its_name() {
    let names = [
        "\"main\nhall\"",
        "#1",
        "5\" pipe",
        "n/a",
        "\"a, \"\"b\"\"\"",
        "",
        "17",
        "\"two\n\nbreaks\"",
        "#N/A",
    ];
    for first in 0..names.len() {
        for ending in ["\n", "\r\n", "\r"] {
            let header = "name,sx,sy,sz,ex,ey,ez\n";
            let mut text = String::from(header);
            let mut lines = Vec::new();
            for name in names.iter().cycle().skip(first).take(names.len()) {
                lines.push(text.lines().count() + 1);
                text += &format!("{name},1.5,-2,3,4,5,6\n\n# a \"remark, \"here\n{header}");
            }
            let batch = parse(text.replace('\n', ending)).expect(&text);
            assert_eq!(vectors(&batch), [VECTORS; 9], "{text}");
            assert!(batch.rows.iter().map(|row| row.line).eq(lines), "{text}");
        }
    }
    assert_eq!(vectors(&parse("#1,1.5,-2,3,4,5,6\n#2,1.5,-2,3,4,5,6").unwrap()), [VECTORS; 2]);
    assert_eq!(parse("sx,sy,sz,ex,ey,ez\n").unwrap().rows, []);
}

#[test]
fn a_doubt_is_named() {
    for (text, wanted, doubt) in [
        ("1,5,0,5,9,0,9\n2,4,0,4,8,0,8", Role::End, "line 1: the row has more than six numbers"),
        ("time,a,b,c,d,e,f\n0.1,5,0,5,9,0,9\n0.2,4,0,4,8,0,8", Role::End, "could be an id or an x"),
        ("from,to\n5 2 5,5 -2 5", Role::Direction, "line 1: this names the vectors"),
        (
            "# end,,,start,,\n# x,y,z,x,y,z\n5,2,5,5,0,5",
            Role::End,
            "line 1: this names the vectors",
        ),
        ("tx,ty,tz,rx,ry,rz\n5,2,5,5,0,5", Role::End, "no heading names the start"),
        ("0,1,2,3,4,5\n5,0,5,9,0,9", Role::End, "line 1: this could be a header"),
        ("sx,sy,sz,dx,dy,dz\n5,0,5,9,0,9", Role::End, "\"dx\" names a direction"),
        ("x1,y1,z1,x2,y2,z2\n5,0,5,9,0,9", Role::Direction, "a second point or a direction"),
        ("sx,sy,ex,ey,length,cost\n5,0,5,9,0,9", Role::End, "doesn't name an x, a y and a z"),
        ("x,y,z,yaw,pitch,roll\n5,0,5,9,0,9", Role::Direction, "doesn't name an x, a y and a z"),
        ("sx,sy,sz,ex,ey,ez,to_x,to_y,to_z\n1,2,3,4,5,6,7,8,9", Role::End, "name the same thing"),
        ("ax,ay,az,bx,by,bz,cx,cy,cz\n1,2,3,4,5,6,7,8,9", Role::End, "more vectors than two"),
        ("sx,sy,sz,ex,ey,ez\nm,m,m,cm,cm,cm\n1,2,3,4,5,6", Role::End, "in m and others in cm"),
    ] {
        assert_fails(batch::parse(text.as_bytes(), wanted), doubt);
    }
}

#[test]
fn a_cast_goes_along_its_direction_or_as_far_as_its_end_and_answers_carry_their_lines() {
    let folder = Folder::new();
    folder.write_level("floor.obj", &floor([0.0, 20.0], 0.0, [0.0, 20.0]));
    folder.json("bake floor.obj -o a.nav");
    let answers = |call: &str, text: &str| -> Vec<Value> {
        folder.write("rows.csv", text);
        let [stdout, _] = folder.run(&format!("{call} --batch rows.csv"), 0);
        stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    for (call, distance) in [
        ("raycast floor.obj", 4.0),
        ("raycast floor.obj --touch none", 4.0),
        ("sweep floor.obj --shape box:1,1,1", 3.0),
    ] {
        let to_ends = answers(call, "sx,sy,sz,ex,ey,ez\n5,4,5,5,-1,5\n\n5,4,5,5,2,5");
        assert!(
            to_ends[0]["line"] == 2 && to_ends[0]["block"]["distance"] == distance,
            "{to_ends:?}"
        );
        assert!(to_ends[1]["line"] == 4 && to_ends[1]["block"].is_null(), "{to_ends:?}");
        let with_both = answers(call, "sx,sy,sz,ex,ey,ez,dx,dy,dz\n5,4,5,9,9,9,0,-1,0");
        assert_eq!(with_both[0]["block"]["distance"], distance);
    }
    let paths = answers("path a.nav", "sx,sy,sz,dx,dy,dz,ex,ey,ez\n5,0,5,1,0,0,8,0,9");
    assert!(paths[0]["line"] == 2 && (paths[0]["length"].as_f64().unwrap() - 5.0).abs() < 1e-3);
    folder.write("rows.csv", "sx,sy,sz,ex,ey,ez\n5,4,5,5,4,5");
    folder.fails(
        "raycast floor.obj --batch rows.csv",
        1,
        "line 2: the start and the end are one point",
    );
}
