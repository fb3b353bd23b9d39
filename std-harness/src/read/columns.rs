//! Finds which columns of a batch hold its two vectors, and what they are, from its headings.

use anyhow::{Result, bail, ensure};
use trailcast_std::read::text::shorten;

/// What a vector of a batch is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Where a query starts.
    Start,
    /// Where it ends.
    End,
    /// The way that it points.
    Direction,
}

/// The words that name each role. A name with words of two, as `start_dir` has, gets the earlier role.
const ROLE_WORDS: [(Role, &[&str]); 3] = [
    (Role::Direction, &["d", "v", "dir", "delta", "vel", "heading", "forward"]),
    (Role::End, &["e", "g", "t", "to", "end", "goal", "target", "dest", "dst", "finish", "stop"]),
    (Role::Start, &["s", "o", "start", "from", "source", "src", "origin", "begin"]),
];

/// Headings of a column that only numbers or names the rows.
const LABELS: [&str; 13] = [
    "", "id", "index", "idx", "no", "row", "name", "label", "case", "query", "trial", "test",
    "unnamed0",
];

const UNITS: [&str; 6] = ["m", "cm", "mm", "km", "ft", "in"];

/// The most columns whose headings are read. It bounds a quadratic search.
const MAX_HEADINGS: usize = 4096;

/// The columns that a batch's rows are read from.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    /// The x, y and z of the start, and then those of the second vector.
    pub(super) indices: [usize; 6],
    pub(super) second: Role,
    pub(super) are_roles_named: bool,
}

struct Vector {
    /// The words that its headings share.
    stem: Vec<String>,
    columns: [usize; 3],
}

impl Columns {
    /// The columns of vectors with headings such as `sx`, `from.y` or `Z2 (m)`, in any order. `None` if
    /// the header names no coordinates. `wanted` is the command's own second vector.
    pub(super) fn named_by(header: &[String], wanted: Role) -> Result<Option<Self>> {
        let groups = group_by_stem(header);
        let complete = groups.iter().filter_map(|(stem, [x, y, z])| {
            Some(Vector { stem: stem.clone(), columns: [(*x)?, (*y)?, (*z)?] })
        });
        let complete: Vec<Vector> = complete.collect();
        if complete.len() >= 2 {
            return Self::choose(complete, header, wanted).map(Some);
        }
        ensure!(
            axis_count(header) < 3,
            "the header doesn't name an x, a y and a z for each of two vectors; {}",
            advice(wanted)
        );
        Self::by_roles(header, wanted)
    }

    /// The columns of vectors with headings such as `start_0` and `goal[2]`, if there are two.
    fn by_roles(header: &[String], wanted: Role) -> Result<Option<Self>> {
        let roles: Vec<_> =
            header.iter().take(MAX_HEADINGS).map(|it| role_named_by(it)).enumerate().collect();
        let runs = roles
            .chunk_by(|left, right| left.1 == right.1)
            .filter(|run| run.len() == 3 && run[0].1.is_some());
        let vectors: Vec<Vector> = runs
            .map(|run| Vector {
                stem: words(&header[run[0].0]),
                columns: [0, 1, 2].map(|axis| run[axis].0),
            })
            .collect();
        (vectors.len() >= 2).then(|| Self::choose(vectors, header, wanted)).transpose()
    }

    /// The six columns from `first` on.
    pub(super) fn in_order(first: usize, wanted: Role) -> Self {
        Self {
            indices: std::array::from_fn(|at| first + at),
            second: wanted,
            are_roles_named: false,
        }
    }

    fn choose(mut vectors: Vec<Vector>, header: &[String], wanted: Role) -> Result<Self> {
        let name =
            |vector: &Vector| shorten(header.get(vector.columns[0]).map_or("", |it| it.trim()));
        let is_numbered =
            |vector: &Vector| vector.stem.last().is_some_and(|it| it.parse::<u8>().is_ok());
        if vectors.iter().all(is_numbered) {
            vectors.sort_by(|left, right| left.stem.last().cmp(&right.stem.last()));
        }
        let with = |role: Option<Role>| vectors.iter().filter(move |it| role_of(&it.stem) == role);
        let has = |role: Role| with(Some(role)).next().is_some();
        // A ray can be cast towards an end, but a path can't be found along a direction.
        let second = if has(Role::End) && !has(wanted) { Role::End } else { wanted };
        if let Some(direction) = with(Some(Role::Direction)).next().filter(|_| !has(second)) {
            bail!(
                "\"{}\" names a direction, and this needs an end; {}",
                name(direction),
                advice(wanted)
            );
        }
        let mut unnamed = with(None);
        let mut pick = |role: Role| match with(Some(role)).collect::<Vec<_>>()[..] {
            [] => unnamed
                .next()
                .ok_or_else(|| format!("no heading names the {role:?}").to_lowercase()),
            [vector] => Ok(vector),
            [one, other, ..] => {
                Err(format!("\"{}\" and \"{}\" name the same thing", name(one), name(other)))
            }
        };
        let [start, other] = match [pick(Role::Start), pick(second)] {
            [Ok(start), Ok(other)] => [start, other],
            [Err(doubt), _] | [_, Err(doubt)] => bail!("{doubt}; {}", advice(wanted)),
        };
        if let Some(third) = unnamed.next().filter(|_| !(has(Role::Start) && has(second))) {
            bail!(
                "the header has more vectors than two, such as \"{}\"; {}",
                name(third),
                advice(wanted)
            );
        }
        ensure!(
            second == Role::End || has(second) || !is_numbered(other),
            "\"{}\" could be a second point or a direction; {}",
            name(other),
            advice(wanted)
        );
        ensure!(
            has(Role::Start) || start.columns < other.columns || !has(second),
            "no heading names the start; {}",
            advice(wanted)
        );
        let indices = [start.columns, other.columns].as_flattened().try_into()?;
        check_units(header, indices, second)?;
        Ok(Self { indices, second, are_roles_named: has(Role::Start) || has(second) })
    }
}

pub(super) fn advice(wanted: Role) -> &'static str {
    match wanted {
        Role::Direction => {
            "head the columns sx,sy,sz and dx,dy,dz for a direction, or ex,ey,ez for an end"
        }
        _ => "head the columns sx,sy,sz and ex,ey,ez",
    }
}

/// How many headings name a coordinate, of a vector that has two at least.
pub(super) fn axis_count(header: &[String]) -> usize {
    let counts = group_by_stem(header).into_iter().map(|(_, axes)| axes.iter().flatten().count());
    counts.filter(|&count| count >= 2).sum()
}

/// The role that a heading names, as those over a row of x, y and z do.
pub(super) fn role_named_by(heading: &str) -> Option<Role> {
    role_of(&words(heading))
}

/// Whether a heading is a unit and nothing more.
pub(super) fn is_unit(heading: &str) -> bool {
    all_words(heading).iter().all(|word| UNITS.contains(&&**word))
}

/// How many columns at the start only number or name the rows.
pub(super) fn label_count(header: &[String]) -> usize {
    let labels =
        header.iter().take_while(|heading| LABELS.contains(&&*words(heading).concat())).count();
    if header.len() >= labels + 6 { labels } else { 0 }
}

fn role_of(stem: &[String]) -> Option<Role> {
    // A longer name may run on, as in `direction` and `startpos`.
    let is_named = |name: &&str| {
        stem.iter().any(|word| word == name || name.len() >= 3 && word.starts_with(name))
    };
    ROLE_WORDS.iter().find(|(_, names)| names.iter().any(is_named)).map(|&(role, _)| role)
}

fn check_units(header: &[String], indices: [usize; 6], second: Role) -> Result<()> {
    let unit_of = |&column: &usize| {
        all_words(header.get(column)?).into_iter().find(|it| UNITS.contains(&&**it))
    };
    // A direction's length doesn't matter, so it may have a unit of its own.
    for columns in indices.chunks(if second == Role::End { 6 } else { 3 }) {
        let mut units = columns.iter().filter_map(unit_of);
        if let Some((first, other)) =
            units.next().and_then(|first| Some((first.clone(), units.find(|it| *it != first)?)))
        {
            bail!(
                "some columns are in {first} and others in {other}; give all in the level's units"
            );
        }
    }
    Ok(())
}

/// Each stem of the headings, with the column of its x, its y and its z.
fn group_by_stem(header: &[String]) -> Vec<(Vec<String>, [Option<usize>; 3])> {
    let mut groups: Vec<(Vec<String>, [Option<usize>; 3])> = Vec::new();
    for (column, heading) in header.iter().enumerate().take(MAX_HEADINGS) {
        let Some((stem, axis)) = stem_and_axis(heading) else { continue };
        let known = groups.iter().position(|(own, axes)| *own == stem && axes[axis].is_none());
        let group = known.unwrap_or_else(|| {
            groups.push((stem, [None; 3]));
            groups.len() - 1
        });
        groups[group].1[axis] = Some(column);
    }
    groups
}

/// The words of a heading, in lower case. A capital starts a word, and so does a number.
fn all_words(heading: &str) -> Vec<String> {
    let letters: Vec<char> = heading.chars().collect();
    let runs = letters.chunk_by(|before, after| {
        before.is_numeric() && after.is_numeric()
            || before.is_alphabetic()
                && after.is_alphabetic()
                && !(before.is_lowercase() && after.is_uppercase())
    });
    runs.filter(|run| run[0].is_alphanumeric())
        .map(|run| String::from_iter(run).to_lowercase())
        .collect()
}

/// As [`all_words`], without a unit. Of a remark in parentheses, only an axis or a role is kept.
fn words(heading: &str) -> Vec<String> {
    let (name, remark) = heading.split_once('(').unwrap_or((heading, ""));
    let matters = |word: &String| {
        ["x", "y", "z"].contains(&&**word)
            || word.len() > 1 && role_of(std::slice::from_ref(word)).is_some()
    };
    let name = all_words(name).into_iter().filter(|word| !UNITS.contains(&&**word));
    name.chain(all_words(remark).into_iter().filter(matters)).collect()
}

/// Splits a heading into its vector's name and its axis: `Start_X (m)` and `startX` both give `start`
/// and 0.
fn stem_and_axis(heading: &str) -> Option<(Vec<String>, usize)> {
    let mut words = words(heading);
    let axes = || ["x", "y", "z"].into_iter().enumerate();
    let alone =
        axes().find_map(|(axis, letter)| Some((axis, words.iter().position(|it| it == letter)?)));
    if let Some((axis, index)) = alone {
        words.remove(index);
        return Some((words, axis));
    }
    let last = words.iter().rposition(|word| word.starts_with(char::is_alphabetic))?;
    let word = words[last].clone();
    let (axis, stem) = axes().find_map(|(axis, letter)| {
        Some((axis, word.strip_suffix(letter).or(word.strip_prefix(letter))?))
    })?;
    words[last] = stem.into();
    Some((words, axis))
}
