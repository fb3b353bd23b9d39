//! Objects in the caller's memory. The memory holds a [`Head`], the Rust value, and then that
//! value's storage.

use core::{any::type_name, ffi::c_void, marker::PhantomData, ptr, slice};

use super::{Failure, Out, Result, pointer::check, require};
use crate::status::TC_ALIGNMENT;

const ALIGNMENT: usize = TC_ALIGNMENT as usize;

/// Storage starts on a cache line, where trees are a little faster. No value needs more.
const CACHE_LINE: usize = 64;

/// A type that C holds by an opaque pointer. It is never dropped.
pub(crate) trait Object {
    /// Tells the type from the others.
    const NAME: [u8; 4];
}

#[repr(C)]
struct Head {
    /// The type's name and the head's own address, so that a moved object is refused too.
    tag: usize,
    value: *mut c_void,
}

impl Head {
    #[inline]
    fn tag<T: Object>(head: *const Self) -> usize {
        u32::from_le_bytes(T::NAME) as usize ^ head.addr()
    }

    #[inline]
    fn value<T: Object>(head: *const Self) -> Result<*mut T> {
        check::<T>(head.addr(), ALIGNMENT)?;
        // SAFETY: it is aligned and not null, and the caller promises that it is from some object.
        let Self { tag, value } = unsafe { head.read() };
        if tag == Self::tag::<T>(head) {
            Ok(value.cast())
        } else {
            Err(Failure::NotAnObject(type_name::<T>()))
        }
    }
}

/// The memory that an object takes, with so many bytes of storage, or 0 if none can be so large.
pub(crate) fn object_bytes<T>(storage: usize) -> usize {
    let own = size_of::<Head>() + align_of::<T>() + size_of::<T>();
    let padding = if storage == 0 { 0 } else { CACHE_LINE };
    (own + padding + ALIGNMENT - 1)
        .checked_add(storage)
        .map_or(0, |sum| sum / ALIGNMENT * ALIGNMENT)
}

/// `const T *`, for an object.
#[repr(transparent)]
pub struct Ref<T>(*const Head, PhantomData<T>);

impl<T> Clone for Ref<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Ref<T> {}

#[expect(private_bounds, reason = "only this crate calls these")]
impl<T: Object> Ref<T> {
    pub(crate) const NULL: Self = Self(ptr::null(), PhantomData);

    #[inline]
    pub(crate) fn get(&self) -> Result<&T> {
        // SAFETY: the tag shows that `Room::finish` put a `T` there, and the caller promises that
        // nothing changes it during the call.
        Head::value(self.0).map(|value| unsafe { &*value })
    }

    #[inline]
    pub(crate) fn optional(&self) -> Result<Option<&T>> {
        if self.0.is_null() { Ok(None) } else { self.get().map(Some) }
    }
}

/// `T *`, for an object.
#[repr(transparent)]
pub struct Mut<T>(*mut Head, PhantomData<T>);

#[expect(private_bounds, reason = "only this crate calls these")]
impl<T: Object> Mut<T> {
    /// The object. No other argument of the call may be a `T`, unless by [`Self::with_original`].
    #[inline]
    pub(crate) fn get<'a>(self) -> Result<&'a mut T> {
        // SAFETY: the tag shows that `Room::finish` put a `T` there, and the caller promises that
        // nothing else uses it during the call. This consumes the pointer, so it is lent once.
        Head::value(self.0).map(|value| unsafe { &mut *value })
    }

    /// The object and another, which it is to become a copy of.
    pub(crate) fn with_original(self, original: &Ref<T>) -> Result<(&mut T, &T)> {
        let from = original.get()?;
        require(!ptr::eq(self.0, original.0), "a copy", "another object than its original")?;
        Ok((self.get()?, from))
    }
}

/// `void *`: memory for an object, for scratch, or for data that is written.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Memory(*mut c_void);

impl Memory {
    pub(crate) fn address(self) -> usize {
        self.0.addr()
    }

    pub(crate) fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// # Safety
    /// `bytes` is what the caller gave for it, and the header tells the caller to leave it alone
    /// for as long as the slice is kept.
    #[inline]
    pub(crate) unsafe fn claim(self, bytes: usize) -> Result<&'static mut [u8]> {
        check::<u8>(self.0.addr(), ALIGNMENT)?;
        require(isize::try_from(bytes).is_ok(), "a number of bytes", "that of real memory")?;
        // SAFETY: the pointer and the length are checked, and the caller promises the rest. Bytes
        // that C never wrote have fixed values here, as the crate's documentation explains.
        Ok(unsafe { slice::from_raw_parts_mut(self.0.cast(), bytes) })
    }

    /// As [`Self::claim`], for a call that would change something before it finds too few bytes.
    ///
    /// # Safety
    /// As [`Self::claim`].
    pub(crate) unsafe fn claim_at_least(
        self,
        bytes: usize,
        needed: usize,
    ) -> Result<&'static mut [u8]> {
        // SAFETY: as this function's own caller promises.
        let memory = unsafe { self.claim(bytes) }?;
        if bytes < needed { Err(Failure::TooSmall { had: bytes, needed }) } else { Ok(memory) }
    }
}

/// The place of an object that is yet to be made.
pub(crate) struct Room<T> {
    bytes: &'static mut [u8],
    kind: PhantomData<T>,
}

impl<T: Object> Room<T> {
    /// Divides memory into an object's place and its storage: at least `storage` bytes, and any
    /// that are left over.
    pub(crate) fn new(
        memory: &'static mut [u8],
        storage: usize,
    ) -> Result<(Self, &'static mut [u8])> {
        let too_small = Failure::TooSmall { had: memory.len(), needed: object_bytes::<T>(storage) };
        if memory.len() < object_bytes::<T>(storage) {
            return Err(too_small);
        }
        let start = memory.as_ptr().addr();
        check::<T>(start, ALIGNMENT)?;
        let end = Self::value_address(start) + size_of::<T>();
        let end = if storage == 0 { end } else { end.next_multiple_of(CACHE_LINE) };
        let (bytes, rest) = memory.split_at_mut_checked(end - start).ok_or(too_small)?;
        Ok((Self { bytes, kind: PhantomData }, rest))
    }

    /// As [`Self::new`], for an object that can fail once it has written its storage. Any object
    /// that was in the memory is refused from now on.
    pub(crate) fn vacated(
        memory: &'static mut [u8],
        storage: usize,
    ) -> Result<(Self, &'static mut [u8])> {
        let (room, storage) = Self::new(memory, storage)?;
        room.bytes.iter_mut().take(size_of::<Head>()).for_each(|byte| *byte = 0);
        Ok((room, storage))
    }

    fn value_address(head: usize) -> usize {
        (head + size_of::<Head>()).next_multiple_of(align_of::<T>())
    }

    /// Puts the value in its place, and returns the pointer that C is to hold.
    #[inline]
    pub(crate) fn finish(self, value: T) -> Mut<T> {
        let head = self.bytes.as_mut_ptr().cast::<Head>();
        let place = head.with_addr(Self::value_address(head.addr())).cast::<T>();
        // SAFETY: `new` left room for both, and saw that each is aligned.
        unsafe {
            place.write(value);
            head.write(Head { tag: Head::tag::<T>(head), value: place.cast() });
        }
        Mut(head, PhantomData)
    }

    /// Makes an object from its storage, and gives C the pointer.
    #[inline]
    pub(crate) fn create(
        memory: &'static mut [u8],
        storage: usize,
        out: Out<Mut<T>>,
        make: impl FnOnce(&'static mut [u8]) -> Result<T>,
    ) -> Result {
        let out = out.slot()?;
        let (room, storage) = Self::new(memory, storage)?;
        out.set(room.finish(make(storage)?))
    }
}
