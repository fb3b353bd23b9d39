//! The names by which a navmesh's areas, tags and links travel in a mesh file, such as `area_3_tag_7`
//! and `link_5_two_way`.

use trailcast::{Area, DEFAULT_FLAGS, Link};

pub(crate) fn of_ground(area: u8, tag: u32) -> String {
    format!("area_{area}{}", suffix("tag", tag, 0))
}

pub(crate) fn of_link(link: &Link) -> String {
    let way = if link.is_two_way { "_two_way" } else { "" };
    let area = suffix("area", link.area.id().into(), 0);
    format!("link_{}{way}{area}{}", link.id, suffix("flags", link.flags, DEFAULT_FLAGS))
}

fn suffix(word: &str, number: u32, default: u32) -> String {
    if number == default { String::new() } else { format!("_{word}_{number}") }
}

/// The number that follows a word of a name. A modeller's own suffix, as in `area_3.001`, is ignored.
pub(crate) fn number_after(word: &str, name: &str) -> Option<u32> {
    let mut words = name.split(['_', '.', ' ']);
    words.find(|it| it.eq_ignore_ascii_case(word)).and_then(|_| words.next()?.parse().ok())
}

pub(crate) fn area_in(name: &str) -> Option<Area> {
    Area::new(number_after("area", name)?.try_into().ok()?).ok()
}

/// A link with the direction, the area and the flags that a name gives it.
pub(crate) fn as_named(mut link: Link, name: &str) -> Link {
    link.is_two_way = name.contains("two_way");
    link.with_area(area_in(name).unwrap_or_default())
        .with_flags(number_after("flags", name).unwrap_or(DEFAULT_FLAGS))
}
