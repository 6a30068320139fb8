//! PE: Windows.

use object::{LittleEndian as Le, pe};

use super::binary::{Architecture, BinaryFormat, Native, Role};
use super::excerpts::table;

pub fn describe(head: &[u8]) -> Option<Native> {
    let start = pe::ImageDosHeader::parse(head).ok()?.nt_headers_offset() as usize;
    let signed = head.get(start..)?.strip_prefix(b"PE\0\0")?;
    let (header, rest) = object::from_bytes::<pe::ImageFileHeader>(signed).ok()?;
    let (optional, sections) =
        rest.split_at_checked(header.size_of_optional_header.get(Le).into()).unwrap_or_default();

    let architecture = match header.machine.get(Le) {
        // A .NET assembly that runs anywhere is marked as x86.
        pe::IMAGE_FILE_MACHINE_I386 if is_managed(optional) => Architecture::Other,
        pe::IMAGE_FILE_MACHINE_I386 => Architecture::X86,
        pe::IMAGE_FILE_MACHINE_AMD64 => Architecture::X86_64,
        pe::IMAGE_FILE_MACHINE_ARMNT => Architecture::Arm,
        pe::IMAGE_FILE_MACHINE_ARM64 => Architecture::Arm64,
        _ => Architecture::Other,
    };
    let is_library = header.characteristics.get(Le).contains(pe::IMAGE_FILE_DLL);
    let role = if is_library { Role::Library } else { Role::Executable };

    // MSVC keeps debug information in a separate file. MinGW embeds it in sections that are never
    // loaded, and whose names are too long for the table, which holds `/OFFSET` instead.
    let debug_size = table::<pe::ImageSectionHeader>(sections)
        .iter()
        .take(header.number_of_sections.get(Le).into())
        .filter(|section| section.name.starts_with(b"/") || section.name.starts_with(b".debug"))
        .filter(|section| section.characteristics.get(Le).contains(pe::IMAGE_SCN_MEM_DISCARDABLE))
        .map(|section| u64::from(section.size_of_raw_data.get(Le)))
        .sum();
    Some(Native { debug_size, ..Native::new(BinaryFormat::Pe, vec![architecture], role) })
}

fn is_managed(optional_header: &[u8]) -> bool {
    let directories = optional_header.get(size_of::<pe::ImageOptionalHeader32>()..);
    table::<pe::ImageDataDirectory>(directories.unwrap_or_default())
        .get(pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR)
        .is_some_and(|runtime| runtime.size.get(Le) > 0)
}
