//! The bake of one tile: the list of stages, and what each hands to the next.

use super::{
    Event, Observer, Source, Stage,
    clearance::Clearance,
    detail::Detail,
    distance::{Distance, Purpose},
    link::Link,
    mark::MarkAreas,
    polygons::Polygons,
    portals::Portals,
    regions::Regions,
    report::Report,
    seal::Seal,
    simplify::Simplify,
    strips::Strips,
    trace::Trace,
    watershed::Watershed,
    workshop::Workshop,
};
use crate::{error::Result, memory::Extent};

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is no allocator to box the chunk in")]
pub(super) enum Job {
    Start,
    Strips(Strips),
    Link(Link),
    Clearance(Clearance),
    Erode(Distance),
    Mark(MarkAreas),
    Distance(Distance),
    Watershed(Watershed),
    Regions(Regions),
    Trace(Trace),
    Simplify(Simplify),
    Polygons(Polygons),
    Portals(Portals),
    Detail(Detail),
    Seal(Seal),
    Done(Extent<u8>),
}

impl Job {
    pub(super) fn stage(&self) -> Stage {
        match self {
            Self::Start => Stage::Rasterize,
            Self::Strips(strips) => strips.stage(),
            Self::Link(_) => Stage::Link,
            Self::Clearance(_) | Self::Erode(_) => Stage::Erode,
            Self::Mark(_) => Stage::Mark,
            Self::Distance(_) => Stage::Distance,
            Self::Watershed(_) | Self::Regions(_) => Stage::Regions,
            Self::Trace(_) => Stage::Trace,
            Self::Simplify(_) => Stage::Simplify,
            Self::Polygons(_) => Stage::Polygons,
            Self::Portals(_) => Stage::Portals,
            Self::Detail(_) => Stage::Detail,
            Self::Seal(_) | Self::Done(_) => Stage::Seal,
        }
    }

    /// The caller's units of work in one of this stage's, so that all take about the same time.
    pub(super) fn weight(&self) -> usize {
        match self.stage() {
            Stage::Rasterize => 3,
            Stage::Link
            | Stage::Erode
            | Stage::Mark
            | Stage::Distance
            | Stage::Regions
            | Stage::Seal => 1,
            _ => 2,
        }
    }

    /// Does one batch of the stage in hand, and moves on to the next if that was its last.
    pub(super) fn advance(
        &mut self,
        source: &(impl Source + ?Sized),
        observer: &mut impl Observer,
        shop: &mut Workshop<'_>,
    ) -> Result<()> {
        let stage = self.stage();
        macro_rules! finished {
            ($output:expr) => {
                match $output {
                    Some(output) => output,
                    None => return Ok(()),
                }
            };
        }
        *self = match self {
            Self::Start => {
                shop.arena.clear();
                observer.observe(Event::Started(shop.frame.coord));
                Self::Strips(Strips::new(shop)?)
            }
            Self::Strips(strips) => {
                let (field, excess) = finished!(strips.advance(source, observer, shop)?);
                Report { observer, shop, stage }.nothing();
                Self::Link(Link::new(field, excess, shop))
            }
            Self::Link(link) => {
                let field = finished!(link.advance(shop));
                Report { observer, shop, stage }.spans(&field);
                if shop.rules.is_strict {
                    Self::Clearance(Clearance::new(field))
                } else {
                    Self::Erode(Distance::new(field, Purpose::Erode))
                }
            }
            Self::Clearance(clearance) => {
                Self::Erode(Distance::new(finished!(clearance.advance(shop)), Purpose::Erode))
            }
            Self::Erode(erode) => {
                let field = finished!(erode.advance(shop));
                Report { observer, shop, stage }.spans(&field);
                Self::Mark(MarkAreas::new(field, shop)?)
            }
            Self::Mark(mark) => {
                let field = finished!(mark.advance(source, shop)?);
                Report { observer, shop, stage }.spans(&field);
                Self::Distance(Distance::new(field, Purpose::Separate))
            }
            Self::Distance(distance) => {
                let field = finished!(distance.advance(shop));
                Report { observer, shop, stage }.spans(&field);
                Self::Watershed(Watershed::new(field, shop)?)
            }
            Self::Watershed(watershed) => {
                Self::Regions(Regions::new(finished!(watershed.advance(shop)?)))
            }
            Self::Regions(regions) => {
                let (field, regions) = finished!(regions.advance(shop));
                Report { observer, shop, stage }.spans(&field);
                Self::Trace(Trace::new(field, regions, shop)?)
            }
            Self::Trace(trace) => {
                let outlines = finished!(trace.advance(shop)?);
                Report { observer, shop, stage }.outlines(&outlines);
                Self::Simplify(Simplify::new(outlines, shop)?)
            }
            Self::Simplify(simplify) => {
                let contours = finished!(simplify.advance(shop)?);
                Report { observer, shop, stage }.contours(&contours);
                Self::Polygons(Polygons::new(contours, shop)?)
            }
            Self::Polygons(polygons) => {
                let draft = finished!(polygons.advance(shop)?);
                Report { observer, shop, stage }.polygons(&draft);
                Self::Portals(Portals::new(draft, shop)?)
            }
            Self::Portals(portals) => {
                let draft = finished!(portals.advance(shop)?);
                Report { observer, shop, stage }.nothing();
                Self::Detail(Detail::new(draft, shop)?)
            }
            Self::Detail(detail) => {
                let draft = finished!(detail.advance(shop)?);
                Report { observer, shop, stage }.polygons(&draft);
                Self::Seal(Seal::new(draft, shop)?)
            }
            Self::Seal(seal) => {
                let tile = finished!(seal.advance(shop));
                Report { observer, shop, stage }.nothing();
                Self::Done(tile)
            }
            Self::Done(_) => return Ok(()),
        };
        Ok(())
    }
}
