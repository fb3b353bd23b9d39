//! Finds which columns of a batch hold its two vectors, from the names in its header.

/// Words that name the first vector (a start), and words that name the second (an end or a
/// direction).
const ROLES: [&[&str]; 2] = [
    &["s", "start", "from", "source", "src", "o", "origin", "begin"],
    &["e", "end", "to", "goal", "target", "dest", "destination", "dst", "d", "dir", "direction"],
];

/// Headings of a column that only numbers or names the rows.
const LABELS: [&str; 12] =
    ["", "id", "index", "idx", "no", "row", "name", "label", "case", "query", "trial", "test"];

const UNITS: [&str; 3] = ["m", "cm", "mm"];

pub(super) const FIRST_SIX: [usize; 6] = [0, 1, 2, 3, 4, 5];

/// The columns of two vectors with headings such as `sx`, `from.y` or `Z2 (m)`, in any order.
pub(super) fn named_by(header: &[&str]) -> Option<[usize; 6]> {
    let mut vectors: Vec<(Vec<String>, [Option<usize>; 3])> = Vec::new();
    // The cap bounds this quadratic search, and is far more than any real header needs.
    for (column, heading) in header.iter().enumerate().take(256) {
        let Some((stem, axis)) = stem_and_axis(heading) else { continue };
        let known = vectors.iter().position(|(own, axes)| *own == stem && axes[axis].is_none());
        let vector = known.unwrap_or_else(|| {
            vectors.push((stem, [None; 3]));
            vectors.len() - 1
        });
        vectors[vector].1[axis] = Some(column);
    }
    let complete =
        vectors.iter().filter_map(|(stem, [x, y, z])| Some((stem, [(*x)?, (*y)?, (*z)?])));
    let mut complete: Vec<_> = complete.collect();
    // Vectors whose names give their roles are chosen first. Others fill the remaining roles in
    // order.
    let chosen = ROLES.map(|words| {
        let has_role = |stem: &[String]| stem.iter().any(|word| words.contains(&&**word));
        complete.iter().position(|(stem, _)| has_role(stem)).map(|index| complete.remove(index).1)
    });
    let mut others = complete.into_iter().map(|(_, columns)| columns);
    let [first, second] = chosen.map(|columns| columns.or_else(|| others.next()));
    [first?, second?].as_flattened().try_into().ok()
}

/// The first six columns after any label columns.
pub(super) fn after_labels(header: &[&str]) -> [usize; 6] {
    let labels = header.iter().take_while(|heading| LABELS.contains(&&*words(heading).concat()));
    let labels = labels.count();
    if header.len() >= labels + 6 { FIRST_SIX.map(|at| at + labels) } else { FIRST_SIX }
}

/// The words of a heading, in lower case and without a unit.
fn words(heading: &str) -> Vec<String> {
    let name = heading.split(['(', '[']).next().unwrap_or_default();
    let words = name.split(|letter: char| !letter.is_alphanumeric()).map(str::to_lowercase);
    words.filter(|word| !word.is_empty() && !UNITS.contains(&&**word)).collect()
}

/// Splits a heading into its vector's name and its axis: `Start_X (m)` and `startX` both give
/// `start` and 0.
fn stem_and_axis(heading: &str) -> Option<(Vec<String>, usize)> {
    let mut words = words(heading);
    let axes = || ["x", "y", "z"].into_iter().enumerate();
    let alone =
        axes().find_map(|(axis, letter)| Some((axis, words.iter().position(|it| it == letter)?)));
    if let Some((axis, index)) = alone {
        words.remove(index);
        return Some((words, axis));
    }
    let last = words.pop()?;
    let (axis, stem) = axes().find_map(|(axis, letter)| {
        Some((axis, last.strip_suffix(letter).or(last.strip_prefix(letter))?))
    })?;
    words.push(stem.into());
    Some((words, axis))
}
