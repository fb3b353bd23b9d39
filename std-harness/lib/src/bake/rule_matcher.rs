//! Finds the area rules and solid patterns that apply to each object.
//!
//! A name is matched against all patterns at once, so the time doesn't grow with rules that don't
//! apply.

use anyhow::{Context, Result};
use globset::GlobSet;
use trailcast::Area;

use crate::annotations::{Annotations, NamePattern};
use crate::level::Object;

/// Patterns that are matched together, each with its position in some list.
struct PatternSet<'a> {
    set: GlobSet,
    patterns: Vec<(usize, &'a NamePattern)>,
    has_matched: Vec<bool>,
}

impl<'a> PatternSet<'a> {
    fn new(list: impl Iterator<Item = Option<&'a NamePattern>>) -> Result<Self> {
        let patterns: Vec<_> =
            list.enumerate().filter_map(|(position, pattern)| Some((position, pattern?))).collect();
        let set = GlobSet::new(patterns.iter().map(|(_, pattern)| pattern.glob()))
            .context("there are too many name patterns with wildcards; merge some")?;
        Ok(Self { set, has_matched: vec![false; patterns.len()], patterns })
    }

    /// The positions of the patterns that match any of the names, in order.
    fn matching<'n>(&mut self, names: impl IntoIterator<Item = &'n str>) -> Vec<usize> {
        if self.patterns.is_empty() {
            return Vec::new();
        }
        let mut found: Vec<usize> =
            names.into_iter().flat_map(|name| self.set.matches(name)).collect();
        found.sort_unstable();
        found.iter().for_each(|&index| self.has_matched[index] = true);
        found.into_iter().map(|index| self.patterns[index].0).collect()
    }

    fn unmatched(&self, kind: &'static str) -> impl Iterator<Item = String> {
        let unmatched =
            self.patterns.iter().zip(&self.has_matched).filter(|(_, matched)| !**matched);
        unmatched.map(move |((_, pattern), _)| format!("\"{pattern}\" matches no {kind}"))
    }
}

/// The rules whose material pattern matches one material.
struct MaterialRules {
    all: Vec<usize>,
    /// The last of them that names no object.
    last_for_any_object: Option<usize>,
}

pub(super) struct RuleMatcher<'a> {
    annotations: &'a Annotations,
    solids: PatternSet<'a>,
    objects: PatternSet<'a>,
    materials: PatternSet<'a>,
    rules_by_material: Vec<MaterialRules>,
    /// The last rule that names neither an object nor a material.
    last_for_everything: Option<usize>,
    /// The rules whose object pattern matches the selected object.
    selected: Vec<usize>,
}

impl<'a> RuleMatcher<'a> {
    pub(super) fn new(annotations: &'a Annotations, material_names: &[String]) -> Result<Self> {
        let rules = &annotations.areas;
        let mut materials = PatternSet::new(rules.iter().map(|rule| rule.material.as_ref()))?;
        let rules_for = |name: &String| {
            let all = materials.matching([name.as_str()]);
            let last_for_any_object =
                all.iter().copied().rfind(|&rule| rules[rule].object.is_none());
            MaterialRules { all, last_for_any_object }
        };
        Ok(Self {
            annotations,
            solids: PatternSet::new(annotations.solids.iter().map(Some))?,
            objects: PatternSet::new(rules.iter().map(|rule| rule.object.as_ref()))?,
            rules_by_material: material_names.iter().map(rules_for).collect(),
            materials,
            last_for_everything: rules
                .iter()
                .rposition(|rule| rule.object.is_none() && rule.material.is_none()),
            selected: Vec::new(),
        })
    }

    /// Turns to an object, and returns whether it is solid.
    pub(super) fn select(&mut self, object: &Object) -> bool {
        self.selected = self.objects.matching(object.names());
        !self.solids.matching(object.names()).is_empty()
    }

    /// The area of the selected object's triangles of one material. The last rule that applies wins.
    pub(super) fn area(&self, material: Option<usize>) -> Area {
        let rules = &self.annotations.areas;
        let by_material = material.map(|index| &self.rules_by_material[index]);
        let by_object = self.selected.iter().copied().rfind(|rule| {
            rules[*rule].material.is_none()
                || by_material.is_some_and(|it| it.all.binary_search(rule).is_ok())
        });
        let last = by_object
            .max(by_material.and_then(|it| it.last_for_any_object))
            .max(self.last_for_everything);
        last.map_or(Area::GROUND, |rule| rules[rule].area.0)
    }

    /// A message for each pattern that has matched nothing so far.
    pub(super) fn unmatched_patterns(&self) -> Vec<String> {
        let objects = self.solids.unmatched("object").chain(self.objects.unmatched("object"));
        objects.chain(self.materials.unmatched("material")).collect()
    }
}
