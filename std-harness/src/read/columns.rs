//! Which columns of a batch hold its two vectors, by the names in its header.

/// Words that name the second vector, be it an end or a direction.
const SECOND: [&str; 11] =
    ["e", "end", "to", "goal", "target", "dest", "destination", "dst", "d", "dir", "direction"];

/// Headings of a column that only numbers or names the rows.
const LABELS: [&str; 11] =
    ["", "#", "id", "index", "idx", "no", "row", "name", "label", "case", "query"];

pub(super) const FIRST_SIX: [usize; 6] = [0, 1, 2, 3, 4, 5];

/// Two sets of names such as `sx`, `from.y` or `Z2 (m)` give the columns, wherever they stand.
/// Otherwise they are the first six after any labels.
pub(super) fn named_by(header: &[&str]) -> [usize; 6] {
    let mut vectors: Vec<(String, [Option<usize>; 3])> = Vec::new();
    // Far more than any real header has, which keeps the search short.
    for (column, heading) in header.iter().enumerate().take(256) {
        let Some((stem, axis)) = stem_and_axis(heading) else { continue };
        let known = vectors.iter().position(|(own, axes)| *own == stem && axes[axis].is_none());
        let vector = known.unwrap_or_else(|| {
            vectors.push((stem, [None; 3]));
            vectors.len() - 1
        });
        vectors[vector].1[axis] = Some(column);
    }
    let is_second = |stem: &str| SECOND.contains(&stem) || stem == "2";
    let mut whole =
        vectors.iter().filter_map(|(stem, [x, y, z])| Some((stem, [(*x)?, (*y)?, (*z)?])));
    if let (Some(mut first), Some(mut second)) = (whole.next(), whole.next()) {
        if is_second(first.0) && !is_second(second.0) {
            std::mem::swap(&mut first, &mut second);
        }
        return FIRST_SIX.map(|at| [first.1, second.1][at / 3][at % 3]);
    }
    let labels = header.iter().take_while(|heading| LABELS.contains(&&*heading.to_lowercase()));
    let labels = labels.count();
    if header.len() >= labels + 6 { FIRST_SIX.map(|at| at + labels) } else { FIRST_SIX }
}

/// For `Start_X (m)`, `start` and 0.
fn stem_and_axis(heading: &str) -> Option<(String, usize)> {
    let name = heading.split(['(', '[']).next()?.to_lowercase();
    let name = name.trim_start_matches('#').trim();
    ["x", "y", "z"].into_iter().enumerate().find_map(|(axis, letter)| {
        let stem = name.strip_suffix(letter).or(name.strip_prefix(letter))?;
        Some((stem.trim_matches(|letter: char| !letter.is_alphanumeric()).into(), axis))
    })
}
