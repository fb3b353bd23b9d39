//! Pointers from C to plain data. Each type here is passed as one pointer, and only C can make one
//! that isn't null.
//!
//! Their `T` is valid for any bits, so that C can't hand over a value that Rust may not hold.

use core::{any::type_name, ffi::c_void, ptr, slice};

use super::{Failure, Result, require};

/// A C `bool` in a struct, which the caller may have left as any byte.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Bool(u8);

impl Bool {
    pub(crate) fn get(self) -> bool {
        self.0 != 0
    }

    pub(crate) fn as_bools(flags: &[Self]) -> Result<&[bool]> {
        require(flags.iter().all(|flag| flag.0 <= 1), "a bool", "true or false")?;
        // SAFETY: a `Bool` is a transparent byte, and each of these is a valid `bool`.
        Ok(unsafe { slice::from_raw_parts(flags.as_ptr().cast(), flags.len()) })
    }
}

impl From<bool> for Bool {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

/// Refuses a pointer that is null, or isn't a multiple of `alignment`.
#[inline]
pub(super) fn check<T>(address: usize, alignment: usize) -> Result {
    if address != 0 && address.is_multiple_of(alignment) {
        Ok(())
    } else {
        Err(bad_pointer(address, type_name::<T>()))
    }
}

/// It isn't inlined, so that a good pointer costs only its tests.
#[cold]
#[inline(never)]
fn bad_pointer(address: usize, to: &'static str) -> Failure {
    if address == 0 { Failure::Null(to) } else { Failure::Misaligned(to) }
}

/// A pointer that a slice of `count` items may have. With no items it may be anything.
#[inline]
fn check_array<T>(pointer: *mut T, count: usize) -> Result<*mut T> {
    if count == 0 {
        return Ok(ptr::dangling_mut());
    }
    check::<T>(pointer.addr(), align_of::<T>())?;
    require(count <= isize::MAX as usize / size_of::<T>(), "a count", "that of a real array")?;
    Ok(pointer)
}

/// `const T *`: one value, or an array.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct In<T>(*const T);

impl<T: Copy> In<T> {
    pub(crate) const NULL: Self = Self(ptr::null());

    pub(crate) fn of(value: &'static T) -> Self {
        Self(value)
    }

    /// A copy of the value, so that an output may be the same variable.
    #[inline]
    pub(crate) fn get(self) -> Result<T> {
        check::<T>(self.0.addr(), align_of::<T>())?;
        // SAFETY: it is aligned and not null, so by the caller's promise it leads to a `T`.
        Ok(unsafe { self.0.read() })
    }

    #[inline]
    pub(crate) fn optional(self) -> Result<Option<T>> {
        if self.0.is_null() { Ok(None) } else { self.get().map(Some) }
    }

    /// # Safety
    /// `count` is what the caller gave for this array, and the slice doesn't outlive the call.
    #[inline]
    pub(crate) unsafe fn slice<'a>(self, count: usize) -> Result<&'a [T]> {
        let pointer = check_array(self.0.cast_mut(), count)?;
        // SAFETY: the pointer and the length are checked, and the caller promises the items.
        Ok(unsafe { slice::from_raw_parts(pointer, count) })
    }

    /// As [`Self::slice`], but a null array is empty.
    ///
    /// # Safety
    /// As [`Self::slice`].
    pub(crate) unsafe fn optional_slice<'a>(self, count: usize) -> Result<&'a [T]> {
        // SAFETY: it is the caller's count, or zero.
        unsafe { self.slice(if self.0.is_null() { 0 } else { count }) }
    }
}

#[expect(private_bounds, reason = "only this crate calls these")]
impl<T: Definition> In<T> {
    /// As [`Self::slice`]. Each size is checked in turn, since a wrong one also moves the next
    /// item.
    ///
    /// # Safety
    /// As [`Self::slice`].
    pub(crate) unsafe fn definitions<'a>(self, count: usize) -> Result<&'a [T]> {
        check_array(self.0.cast_mut(), count)?;
        (0..count).try_for_each(|index| Def(self.0.wrapping_add(index)).get().map(drop))?;
        // SAFETY: as this function's own caller promises.
        unsafe { self.slice(count) }
    }
}

/// `const void *`: stored data, or an array whose type another argument gives.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Data(*const c_void);

impl Data {
    pub(crate) const NULL: Self = Self(ptr::null());

    pub(crate) fn of<T>(self) -> In<T> {
        In(self.0.cast())
    }

    /// Stored data, which is used in place.
    ///
    /// # Safety
    /// `bytes` is what the caller gave for it, and the header tells the caller to keep it unchanged
    /// for as long as the slice is kept.
    pub(crate) unsafe fn stored(self, bytes: usize) -> Result<&'static [u8]> {
        check::<u8>(self.0.addr(), 4)?;
        // SAFETY: as this function's own caller promises.
        unsafe { self.of().slice(bytes) }
    }
}

/// A struct whose first field is its own size, as a `u32`.
pub(crate) trait Definition: Copy {
    const SIZE: u32 = size_of::<Self>() as u32;
}

/// `const T *`, for a struct that may be of another version, and so of another size.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Def<T>(*const T);

#[expect(private_bounds, reason = "only this crate calls these")]
impl<T: Definition> Def<T> {
    #[inline]
    pub(crate) fn get(&self) -> Result<&T> {
        check::<T>(self.0.addr(), align_of::<T>())?;
        // SAFETY: it is aligned and not null, and every version of the struct starts with its size.
        let size = unsafe { self.0.cast::<u32>().read() };
        if size != T::SIZE {
            return Err(Failure::StructSize(type_name::<T>(), size));
        }
        // SAFETY: the size says that the whole struct is there.
        Ok(unsafe { &*self.0 })
    }

    #[inline]
    pub(crate) fn optional(&self) -> Result<Option<&T>> {
        if self.0.is_null() { Ok(None) } else { self.get().map(Some) }
    }
}

/// `T *`: an output, or an array of them. It may be uninitialised.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Out<T>(*mut T);

/// An output that has been checked, and can be set. It may be one that the caller didn't want.
pub(crate) struct Slot<T>(*mut T);

impl<T> PartialEq for Out<T> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl<T> Out<T> {
    #[inline]
    pub(crate) fn slot(self) -> Result<Slot<T>> {
        check::<T>(self.0.addr(), align_of::<T>()).map(|()| Slot(self.0))
    }

    #[inline]
    pub(crate) fn optional(self) -> Result<Slot<T>> {
        if self.0.is_null() { Ok(Slot(self.0)) } else { self.slot() }
    }

    pub(crate) fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// The same variable, for a `U` that is the start of a `T`.
    #[inline]
    pub(crate) fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }

    /// The same variable, for a struct whose size the caller has set.
    pub(crate) fn as_definition(&self) -> Def<T> {
        Def(self.0)
    }

    /// The same variable, for one that the caller has filled in.
    #[inline]
    pub(crate) fn as_input(&self) -> In<T> {
        In(self.0)
    }

    /// # Safety
    /// `count` is what the caller gave for this array, and the slice doesn't outlive the call.
    #[inline]
    pub(crate) unsafe fn slice<'a>(self, count: usize) -> Result<&'a mut [T]> {
        let pointer = check_array(self.0, count)?;
        // SAFETY: the pointer and the length are checked, and the caller promises the room. Any
        // bits are a `T`, even those that C never wrote, as the crate's documentation explains.
        Ok(unsafe { slice::from_raw_parts_mut(pointer, count) })
    }
}

impl<T> Slot<T> {
    /// Ends a call that has succeeded.
    #[inline]
    pub(crate) fn set(self, value: T) -> Result {
        if !self.0.is_null() {
            // SAFETY: it is aligned and not null, so by the caller's promise a `T` fits there.
            unsafe { self.0.write(value) };
        }
        Ok(())
    }
}
