//! The cases of `warpcc-cases` against what the GPU computed, and against the interpreter.
