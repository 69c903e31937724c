//! Bounding a cache folder, by removing what was used least recently.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// What each file counts for at least, which bounds their number too.
const MIN_FILE_SIZE: u64 = 64 << 10;
/// How stale a file's time of last use may be, so that most uses write nothing.
const USE_GRANULARITY: Duration = Duration::from_secs(600);

/// Removes the least recently used files of `folder` until the rest fit in `limit` bytes.
pub fn evict(folder: &Path, limit: u64) {
    let items = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<(SystemTime, u64, PathBuf)> = items
        .filter_map(|item| {
            let used = item.metadata().ok()?.modified().ok()?;
            Some((used, size_of_item(&item.path()).max(MIN_FILE_SIZE), item.path()))
        })
        .collect();
    files.sort_unstable();
    let mut total = 0;
    for (_, size, path) in files.into_iter().rev() {
        total += size;
        if total > limit {
            remove(&path);
        }
    }
}

/// The size of a file, or of the files in a scratch folder.
fn size_of_item(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(items) => items.flatten().filter_map(|item| Some(item.metadata().ok()?.len())).sum(),
        Err(_) => path.metadata().map_or(0, |file| file.len()),
    }
}

/// Failure means that another process was faster, or that the cache is read-only.
pub(super) fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// Puts a file last in line for [`evict`].
pub fn mark_used(path: &Path) -> io::Result<()> {
    if path.metadata()?.modified()?.elapsed().is_ok_and(|age| age < USE_GRANULARITY) {
        return Ok(());
    }
    File::open(path)?.set_modified(SystemTime::now())
}
