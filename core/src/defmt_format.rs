//! `defmt::Format` for the types whose private fields would mean little to a caller. All other
//! types derive it.

use defmt::{Format, Formatter, write};

use crate::{
    Convex, Ground, Handle, Hit, HitBuffer, Polygon, PolygonRef, Ray, Storage, Tile, TileSet,
};

impl<Kind> Format for Handle<Kind> {
    fn format(&self, out: Formatter<'_>) {
        write!(out, "Handle({}v{})", self.slot(), self.generation());
    }
}

impl Format for PolygonRef {
    fn format(&self, out: Formatter<'_>) {
        write!(out, "PolygonRef({:#x})", self.to_bits());
    }
}

impl Format for Ray {
    fn format(&self, out: Formatter<'_>) {
        let origin = self.origin();
        let direction = self.direction();
        let max_distance = self.max_distance();
        write!(
            out,
            "Ray {{ origin: {}, direction: {}, min_distance: {}, max_distance: {} }}",
            origin, direction, self.min_distance, max_distance
        );
    }
}

impl Format for Convex<'_> {
    fn format(&self, out: Formatter<'_>) {
        write!(out, "Convex {{ center: {}, bounds: {} }}", self.center, self.bounds());
    }
}

impl<Slots: AsRef<[Hit]> + AsMut<[Hit]>> Format for HitBuffer<Slots> {
    fn format(&self, out: Formatter<'_>) {
        let block = self.block();
        let touches = self.touches();
        let overflow = self.overflow();
        write!(
            out,
            "HitBuffer {{ block: {}, touches: {}, overflow: {} }}",
            block, touches, overflow
        );
    }
}

impl Format for Tile<'_> {
    fn format(&self, out: Formatter<'_>) {
        let polygons = self.polygons().len();
        let bytes = self.as_bytes().len();
        write!(out, "Tile {{ coord: {}, polygons: {}, bytes: {} }}", self.coord(), polygons, bytes);
    }
}

impl<S: Storage> Format for TileSet<S> {
    fn format(&self, out: Formatter<'_>) {
        let tiles = self.coords().len();
        let links = self.links().len();
        let bytes = self.as_bytes().len();
        write!(out, "TileSet {{ tiles: {}, links: {}, bytes: {} }}", tiles, links, bytes);
    }
}

impl Format for Ground<'_> {
    fn format(&self, out: Formatter<'_>) {
        let area = self.area();
        let flags = self.flags();
        let tag = self.tag();
        write!(
            out,
            "Ground {{ {}, {}, flags: {:#x}, tag: {} }}",
            self.reference(),
            area,
            flags,
            tag
        );
    }
}

impl Format for Polygon<'_> {
    fn format(&self, out: Formatter<'_>) {
        write!(out, "Polygon {{ area: {}, tag: {}, corners:", self.area(), self.tag());
        self.corners().for_each(|corner| write!(out, " {}", corner));
        write!(out, " }}");
    }
}
