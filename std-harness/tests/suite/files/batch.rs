//! Batches of queries, as spreadsheets and scripts save them.

use trailcast::Vec3;
use trailcast_harness::read::batch;

use super::{assert_fails, utf16};

#[test]
fn dialects_of_a_batch_give_the_same_rows() {
    let dialects = [
        "1.5,-2,3,4,5,6",
        "1.5,-2,3,4,5,6,\"a \"\"note\"\"\n9,9,9,9,9,9\nof three lines\"",
        "1.5,-2,3,4,5,6,5\" pipe",
        "sx,sy,sz,ex,ey,ez,note\r\n1.5, -2, 3, 4, 5, 6, a long note; with more\r\n",
        "\u{feff}Run 7\n\nx\ty\tz\tx\ty\tz\n\t\t\n1,5\t-2\t3\t4\t5\t6\t1\t14,2\n",
        "1,5;-2;3;4;5;6\r;;;;;",
        "# note\n  1.5  -2 3 4 5 6  ",
        "# 9,9,9,9,9,9\n#9 9 9 9 9 9\n1.5,-2,3 4,5,6",
        "\"1,5\",\"-2\",\"3\",\"4\",\"5\",\"6\"",
    ];
    for dialect in dialects {
        let rows: Vec<_> =
            batch::parse(dialect.as_bytes()).unwrap().iter().map(|row| row.vectors).collect();
        assert_eq!(rows, [[Vec3::new(1.5, -2.0, 3.0), Vec3::new(4.0, 5.0, 6.0)]], "{dialect}");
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
        ("1,2,3,4,5,6\n#DIV/0!,2,3,4,5,6", 2),
    ] {
        let message = batch::parse(text.as_bytes()).unwrap_err().to_string();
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
        "Query set for the first floor of the level\nRun 3 of 12 on 2026\n1.5,-2,3,4,5,6,1",
        "# No path should fail in this file\nName of the set is the first\n1.5 -2 3 4 5 6 1",
        "trial,start_x_m,start_y_m,start_z_m,box_x,box_y,box_z,end_x_m,end_y_m,end_z_m\n1,1.5,-2,3,9,9,9,4,5,6",
        "\"sx\" \"sy\" \"sz\" \"ex\" \"ey\" \"ez\"\n\"1\" 1.5 -2 3 4 5 6",
        "No.,a,b,c,d,e,f\n1,1.5,-2,3,4,5,6",
        "x1 x2 y1 y2 z1 z2\n1.5 4 -2 5 3 6",
        "# ox oz oy dx dz dy\n1.5 3 -2 4 6 5",
        "sep=;\nlength;x;y;z;x;y;z\n9;1,5;-2;3;4;5;6",
    ];
    for dialect in dialects {
        for bytes in [dialect.into(), utf16(&format!("\u{feff}{dialect}"), u16::to_le_bytes)] {
            let rows: Vec<_> =
                batch::parse(&bytes).expect(dialect).iter().map(|row| row.vectors).collect();
            assert_eq!(rows, [[Vec3::new(1.5, -2.0, 3.0), Vec3::new(4.0, 5.0, 6.0)]], "{dialect}");
        }
    }
}

#[test]
fn a_comma_that_may_not_be_a_decimal_mark_is_refused() {
    assert_fails(
        batch::parse(b"0\t0\t0\t1\t1\t1\n1,500\t0\t0\t1\t1\t1"),
        "line 2: \"1,500\" could be 1.500 or 1500",
    );
    assert_fails(batch::parse(b"a,b,c,d,e,f\n1,5,2,3,4,5,6"), "line 2: the row has 7 fields");
    for settled in ["1,500;0;0;1;1;1", "1,500\t0\t0\t1\t1\t0,25"] {
        assert_eq!(batch::parse(settled.as_bytes()).unwrap()[0].vectors[0].x, 1.5);
    }
}
