//! Which columns of a batch hold its two vectors, by the names in its header.

/// Words that name the first vector, and the second, be it an end or a direction.
const ROLES: [&[&str]; 2] = [
    &["s", "start", "from", "source", "src", "o", "origin", "begin"],
    &["e", "end", "to", "goal", "target", "dest", "destination", "dst", "d", "dir", "direction"],
];

/// Headings of a column that only numbers or names the rows.
const LABELS: [&str; 12] =
    ["", "id", "index", "idx", "no", "row", "name", "label", "case", "query", "trial", "test"];

const UNITS: [&str; 3] = ["m", "cm", "mm"];

pub(super) const FIRST_SIX: [usize; 6] = [0, 1, 2, 3, 4, 5];

/// The columns of two sets of names such as `sx`, `from.y` or `Z2 (m)`, wherever they stand.
pub(super) fn named_by(header: &[&str]) -> Option<[usize; 6]> {
    let mut vectors: Vec<(Vec<String>, [Option<usize>; 3])> = Vec::new();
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
    let whole = vectors.iter().filter_map(|(stem, [x, y, z])| Some((stem, [(*x)?, (*y)?, (*z)?])));
    let mut whole: Vec<_> = whole.collect();
    // Those whose names give their roles are taken first, and then the others in order.
    let chosen = ROLES.map(|words| {
        let plays = |stem: &[String]| stem.iter().any(|word| words.contains(&&**word));
        whole.iter().position(|(stem, _)| plays(stem)).map(|place| whole.remove(place).1)
    });
    let mut others = whole.into_iter().map(|(_, columns)| columns);
    let [first, second] = chosen.map(|columns| columns.or_else(|| others.next()));
    [first?, second?].as_flattened().try_into().ok()
}

/// The first six after any labels.
pub(super) fn after_labels(header: &[&str]) -> [usize; 6] {
    let labels = header.iter().take_while(|heading| LABELS.contains(&&*words(heading).concat()));
    let labels = labels.count();
    if header.len() >= labels + 6 { FIRST_SIX.map(|at| at + labels) } else { FIRST_SIX }
}

/// In lower case, and without a unit.
fn words(heading: &str) -> Vec<String> {
    let name = heading.split(['(', '[']).next().unwrap_or_default();
    let words = name.split(|letter: char| !letter.is_alphanumeric()).map(str::to_lowercase);
    words.filter(|word| !word.is_empty() && !UNITS.contains(&&**word)).collect()
}

/// For `Start_X (m)` or `startX`, the word `start` and 0.
fn stem_and_axis(heading: &str) -> Option<(Vec<String>, usize)> {
    let mut words = words(heading);
    let axes = || ["x", "y", "z"].into_iter().enumerate();
    let alone =
        axes().find_map(|(axis, letter)| Some((axis, words.iter().position(|it| it == letter)?)));
    if let Some((axis, place)) = alone {
        words.remove(place);
        return Some((words, axis));
    }
    let last = words.pop()?;
    let (axis, stem) = axes().find_map(|(axis, letter)| {
        Some((axis, last.strip_suffix(letter).or(last.strip_prefix(letter))?))
    })?;
    words.push(stem.into());
    Some((words, axis))
}
