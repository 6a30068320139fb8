//! ELF, Mach-O and PE files to plain facts, and where a loader would find what they need.

mod binary;
mod elf;
pub mod loader;
mod macho;
mod names;
mod pe;
mod window;

pub use self::binary::{
    Architecture, BinaryFormat, Condition, Libc, Native, Needed, Role, Slice, SymbolVersion,
    SystemVersion,
};
pub use self::window::Window;

/// `None` if the file is no binary, or ends within its first header.
pub fn read(mut file: Window<'_>) -> Option<Native> {
    let (format, mut slices) = match file.value::<[u8; 4]>(0)? {
        [0x7f, b'E', b'L', b'F'] => (BinaryFormat::Elf, vec![elf::read(&mut file)?]),
        [0xfe, 0xed, 0xfa, 0xce | 0xcf]
        | [0xce | 0xcf, 0xfa, 0xed, 0xfe]
        | [0xca, 0xfe, 0xba, 0xbe | 0xbf] => (BinaryFormat::MachO, macho::read(&mut file)?),
        [b'M', b'Z', ..] => (BinaryFormat::Pe, vec![pe::read(&mut file)?]),
        _ => return None,
    };
    for slice in &mut slices {
        slice.debug_size = slice.debug_size.min(file.size());
        for names in [&mut slice.python_imports, &mut slice.python_exports] {
            names.sort();
            names.dedup();
        }
    }
    Some(Native { format, slices })
}
