// Trailcast: scene queries and navigation, with no heap. This is C99 and C++17.
// docs/c.md is the manual. The file is generated from the library's source, so edit that.
//
// Objects
//   An object lives in memory of yours, whose size a `_bytes` function gives, or 0 if it finds its
//   arguments bad. The object's pointer is that of its memory, and there is nothing to destroy:
//   free the memory, or make another object in it. The memory must not move, and nor may any stored
//   data that is used in place. Scratch is needed only during its call.
//
// Definitions
//   Get a struct that starts with `size` from the function that fills it in, and then change what
//   you need. The comments on its fields give their defaults.
//
// Errors
//   A call that is refused for its arguments changes nothing, not even its outputs. No pointer may
//   be NULL unless its comment says so. One that isn't NULL must lead to as much memory as the call
//   is told, and what a call writes must overlap none of its other arguments.
//
// Threads
//   Any number of threads may use an object through `const` pointers, each with its own scratch.
//   A call that changes an object needs it to itself, and a callback must change no object that its
//   call was given.
