//! Writes a file whole, or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// On failure, whatever was at `path` is still there.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Opening it refuses a folder or a read-only file, which a rename would not.
    let mut existing = match OpenOptions::new().append(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            staged(path, bytes)?.persist(path)?;
            return Ok(());
        }
        opened => opened?,
    };
    let is_descriptor = path.starts_with("/dev") && path.is_symlink();
    let Some(old) = existing.metadata().ok().filter(|old| old.is_file() && !is_descriptor) else {
        // A pipe or a device, such as `/dev/stdout`.
        return existing.write_all(bytes);
    };
    drop(existing);
    let target = path.canonicalize()?;
    let new = staged(&target, bytes)?;
    fs::set_permissions(new.path(), old.permissions())?;
    new.persist(target)?;
    Ok(())
}

/// Fails if something is at `path`.
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    staged(path, bytes)?.persist_noclobber(path)?;
    Ok(())
}

fn staged(beside: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = beside.parent().unwrap_or(beside);
    // Opened here, it has a new file's usual permissions and not a temporary one's.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    // Some file systems report a full disk only now.
    file.as_file().sync_all()?;
    Ok(file)
}
