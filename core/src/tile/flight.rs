//! What kind of link one is, and how high a generated one crosses, in sixteen bits.

use bytemuck::{Pod, Zeroable};

use crate::math::MAX_COORDINATE;

/// Where a [`Link`](crate::Link) came from, and how it is played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum LinkKind {
    /// The caller's own.
    #[default]
    Custom,
    /// Generated, and lands more than the agent's climb lower than it starts.
    Drop,
    /// Any other that is generated.
    Jump,
}

/// The kind is in the low two bits. The rest are the high bits of a float with no sign: the *lift*,
/// by which the way across is over the link's higher end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
pub(crate) struct Flight(u16);

/// The bits of a float that a lift leaves out.
const DROPPED_BITS: u32 = 17;

impl Flight {
    pub(crate) const CUSTOM: Self = Self(0);

    /// Rounds `lift` to within 1%.
    pub(crate) fn new(kind: LinkKind, lift: f32) -> Self {
        let code = (lift.abs().to_bits() + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS;
        Self((code as u16) << 2 | kind as u16)
    }

    #[inline]
    pub(crate) const fn kind(self) -> LinkKind {
        match self.0 & 3 {
            0 => LinkKind::Custom,
            1 => LinkKind::Drop,
            _ => LinkKind::Jump,
        }
    }

    pub(crate) fn lift(self) -> f32 {
        f32::from_bits((u32::from(self.0 >> 2) << DROPPED_BITS).min(MAX_COORDINATE.to_bits()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flight_keeps_its_kind_and_its_lift_at_any_scale() {
        for lift in (0..200).map(|step| 1e-6 * 1.17_f32.powi(step)) {
            for kind in [LinkKind::Drop, LinkKind::Jump] {
                let flight = Flight::new(kind, lift);
                assert!(flight.kind() == kind && (flight.lift() / lift - 1.0).abs() < 0.01);
            }
        }
        assert_eq!(Flight(u16::MAX).lift(), MAX_COORDINATE);
    }
}
