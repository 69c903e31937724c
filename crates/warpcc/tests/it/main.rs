//! The `warpcc` binary, driven as users and build systems drive it.

mod asm;
mod assemblers;
mod cache;
mod commands;
mod edited_ptx;
mod endings;
mod jobs;
mod libdevice;
mod linking;
mod neighbours;
mod nvrtc;
mod old_targets;
mod options;
mod other_names;
mod paths;
mod phases;
mod runtime;
mod sandbox;
mod sanitizer;
mod separate;
mod shared_passes;
mod shipping;
mod tools;
mod versions;
mod warnings;
