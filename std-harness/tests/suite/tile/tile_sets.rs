//! Writing a tile set.

use trailcast::{Error, Tile, TileSet};

use super::hilly_set;

#[test]
fn a_sets_bytes_do_not_depend_on_its_tiles_order_and_a_duplicate_tile_is_refused() {
    let set = hilly_set();
    let mut tiles: Vec<Tile<'_>> = set.tiles().map(Result::unwrap).collect();
    let in_order = TileSet::write(set.grid(), &tiles, &[], vec![0xa5; 99_999]).unwrap();
    tiles.reverse();
    assert_eq!(
        TileSet::write(set.grid(), &tiles, &[], vec![0; 99_999]).unwrap().as_bytes(),
        in_order.as_bytes()
    );
    tiles.push(tiles[0]);
    assert!(matches!(
        TileSet::write(set.grid(), &tiles, &[], vec![0; 99_999]),
        Err(Error::Invalid { .. })
    ));
}
