//! The traits for memory that a caller hands over, and aligned arrays for statics.

use core::ops::{Deref, DerefMut};

/// Bytes that a mesh, scene, navmesh or baker keeps, owned or borrowed.
///
/// `Vec<u8>`, `Box<[u8]>`, `Arc<[u8]>`, `&[u8]`, `&mut [u8]` and [`Aligned`] arrays all qualify.
/// A bare array does not, since moving it could change its alignment.
///
/// A `Vec` or a `Box` that is written may start anywhere. Borrowed storage, and stored data that is
/// used in place, must start at a multiple of four. Meshes and scenes are a little faster at a
/// multiple of 64.
pub trait Storage {
    /// The bytes: the same ones on every call.
    fn bytes(&self) -> &[u8];
}

/// [`Storage`] that can be written. Its contents at the start don't matter.
pub trait StorageMut: Storage {
    /// The same bytes as [`Storage::bytes`].
    fn bytes_mut(&mut self) -> &mut [u8];
}

impl<T: Deref<Target: AsRef<[u8]>>> Storage for T {
    #[inline]
    fn bytes(&self) -> &[u8] {
        (**self).as_ref()
    }
}

impl<T: DerefMut<Target: AsRef<[u8]> + AsMut<[u8]>>> StorageMut for T {
    #[inline]
    fn bytes_mut(&mut self) -> &mut [u8] {
        (**self).as_mut()
    }
}

/// A byte array that starts at a multiple of four, for a static buffer.
///
/// ```
/// use trailcast::Aligned;
///
/// static FLASH: &Aligned<[u8]> = &Aligned(*b"any bytes");
/// assert_eq!(FLASH.as_ptr() as usize % 4, 0);
/// ```
#[derive(Clone, Copy, Debug)]
#[repr(C, align(4))]
pub struct Aligned<B: ?Sized>(pub B);

/// `include_bytes!`, at a multiple of four: a mesh or a navmesh file that is used in place, in
/// flash.
///
/// ```
/// static FILE: &[u8] = trailcast::include_aligned!("storage.rs");
/// assert_eq!(FILE.as_ptr() as usize % 4, 0);
/// ```
#[macro_export]
macro_rules! include_aligned {
    ($path:expr $(,)?) => {{
        // A `static`, because a `const` could be put in flash once for each use.
        static FILE: &$crate::Aligned<[u8]> = &$crate::Aligned(*::core::include_bytes!($path));
        &FILE.0
    }};
}

impl<B: ?Sized> Deref for Aligned<B> {
    type Target = B;

    fn deref(&self) -> &B {
        &self.0
    }
}

impl<B: ?Sized> DerefMut for Aligned<B> {
    fn deref_mut(&mut self) -> &mut B {
        &mut self.0
    }
}

impl<B: AsRef<[u8]> + ?Sized> AsRef<[u8]> for Aligned<B> {
    fn as_ref(&self) -> &[u8] {
        self.0.as_ref()
    }
}

impl<B: AsMut<[u8]> + ?Sized> AsMut<[u8]> for Aligned<B> {
    fn as_mut(&mut self) -> &mut [u8] {
        self.0.as_mut()
    }
}

/// How full a buffer is, and its high-water mark. The units are the buffer's own: bytes or slots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Usage {
    /// The amount in use.
    pub used: usize,
    /// The most that was ever in use. A buffer of this size suffices for the same calls.
    pub high_water: usize,
    /// The buffer's size.
    pub capacity: usize,
}
