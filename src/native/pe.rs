//! PE: Windows.

use std::ops::Range;

use object::read::pe::{DataDirectories, ImageNtHeaders, ImageThunkData, SectionTable};
use object::{LittleEndian as Le, Pod, U32, pe};

use super::binary::{Architecture, Condition, Needed, Role, Slice};
use super::names::{Purpose, WantedNames};
use super::window::Window;

/// Holds the headers of the most sections that Windows has ever loaded.
const HEADERS_SIZE: u64 = 8 << 10;
const MOST_LIBRARIES: u64 = 1 << 12;
const MOST_PYTHON_IMPORTS: usize = 1 << 14;

pub fn read(file: &mut Window<'_>) -> Option<Slice> {
    let start = file.value::<pe::ImageDosHeader>(0)?.nt_headers_offset();
    let headers = file.up_to(start.into(), HEADERS_SIZE)?.to_vec();
    let (header, _) =
        object::from_bytes::<pe::ImageFileHeader>(headers.strip_prefix(b"PE\0\0")?).ok()?;
    let architecture = match header.machine.get(Le) {
        pe::IMAGE_FILE_MACHINE_I386 => Architecture::X86,
        pe::IMAGE_FILE_MACHINE_AMD64 => Architecture::X86_64,
        pe::IMAGE_FILE_MACHINE_ARMNT => Architecture::Arm,
        pe::IMAGE_FILE_MACHINE_ARM64 => Architecture::Arm64,
        _ => Architecture::Other,
    };
    let is_library = header.characteristics.get(Le).contains(pe::IMAGE_FILE_DLL);
    let role = if is_library { Role::Library } else { Role::Executable };
    let mut slice = Slice { architecture, role, ..Slice::default() };

    let image = Image::parse::<pe::ImageNtHeaders64>(&headers)
        .or_else(|| Image::parse::<pe::ImageNtHeaders32>(&headers));
    let Some(image) = image else {
        let is_cut = (headers.len() as u64) < HEADERS_SIZE;
        let condition = if is_cut { Condition::Truncated } else { Condition::Unread };
        return Some(Slice { condition, ..slice });
    };
    // A .NET assembly that runs anywhere is marked as x86.
    if architecture == Architecture::X86
        && image.address_of(pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR).is_some()
    {
        slice.architecture = Architecture::Other;
    }
    slice.debug_size = image.debug_size();
    let mut ranges = image.sections.iter().map(pe::ImageSectionHeader::pe_file_range);
    if !ranges.all(|(start, size)| file.holds(start.into(), size.into())) {
        slice.condition = Condition::Truncated;
    } else if image
        .read_exports(file, &mut slice)
        .and_then(|()| image.read_imports(file, &mut slice))
        .is_none()
    {
        slice.condition = Condition::Unread;
    }
    Some(slice)
}

struct Image<'h> {
    directories: DataDirectories<'h>,
    sections: SectionTable<'h>,
    is_64: bool,
}

/// A DLL that is imported from: the offset of its name, and the address of its list of symbols
/// unless it is loaded only when first called.
type Library = (u32, Option<u32>);

impl<'h> Image<'h> {
    fn parse<H: ImageNtHeaders>(headers: &'h [u8]) -> Option<Self> {
        let mut offset = 0;
        let (header, directories) = H::parse(headers, &mut offset).ok()?;
        let sections = header.sections(headers, offset).ok()?;
        Some(Self { directories, sections, is_64: header.is_type_64() })
    }

    fn address_of(&self, directory: usize) -> Option<u32> {
        Some(self.directories.get(directory)?.virtual_address.get(Le))
    }

    fn offset(&self, address: u32) -> Option<u32> {
        Some(self.sections.pe_file_range_at(address)?.0)
    }

    fn record<T: Pod>(&self, file: &mut Window<'_>, table: u32, index: u64) -> Option<T> {
        file.record(self.offset(table)?.into(), index)
    }

    fn read_exports(&self, file: &mut Window<'_>, slice: &mut Slice) -> Option<()> {
        let Some(address) = self.address_of(pe::IMAGE_DIRECTORY_ENTRY_EXPORT) else {
            return Some(());
        };
        let directory: pe::ImageExportDirectory = self.record(file, address, 0)?;
        let mut wanted = WantedNames::default();
        for index in 0..directory.number_of_names.get(Le) {
            let name: U32<Le> =
                self.record(file, directory.address_of_names.get(Le), index.into())?;
            wanted.add(self.offset(name.get(Le))?, Purpose::Export)?;
        }
        wanted.read(file, 0, b"", slice).map(drop)
    }

    fn read_imports(&self, file: &mut Window<'_>, slice: &mut Slice) -> Option<()> {
        let linked = |entry: pe::ImageImportDescriptor| {
            let lists = [entry.original_first_thunk.get(Le), entry.first_thunk.get(Le)];
            (entry.name.get(Le), Some(if lists[0] == 0 { lists[1] } else { lists[0] }))
        };
        let delayed = |entry: pe::ImageDelayloadDescriptor| (entry.dll_name_rva.get(Le), None);
        // Old linkers wrote other addresses for delayed imports, and no verdict rests on those.
        let delayed = self.libraries(file, pe::IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT, delayed);
        let mut libraries = self.libraries(file, pe::IMAGE_DIRECTORY_ENTRY_IMPORT, linked)?;
        libraries.extend(delayed.into_iter().flatten());

        let mut wanted = WantedNames::default();
        for (name, _) in &libraries {
            wanted.add(*name, Purpose::Other)?;
        }
        let mut names = wanted.read(file, 0, b"", slice)?;
        let (mut symbols, mut spare_symbols) = (WantedNames::default(), 0..MOST_PYTHON_IMPORTS);
        for (name, list) in libraries {
            let name = names.copy(name)?;
            match list.filter(|_| name.to_ascii_lowercase().starts_with("python3")) {
                Some(list) if self.is_64 => self.want_symbols::<pe::ImageThunkData64>(
                    file,
                    list,
                    &mut symbols,
                    &mut spare_symbols,
                )?,
                Some(list) => self.want_symbols::<pe::ImageThunkData32>(
                    file,
                    list,
                    &mut symbols,
                    &mut spare_symbols,
                )?,
                None => {}
            }
            slice.needed.push(Needed { name, is_optional: list.is_none() });
        }
        symbols.read(file, 0, b"", slice).map(drop)
    }

    /// `fields` gives an entry's addresses.
    fn libraries<T: Pod>(
        &self,
        file: &mut Window<'_>,
        directory: usize,
        fields: impl Fn(T) -> (u32, Option<u32>),
    ) -> Option<Vec<Library>> {
        let mut libraries = Vec::new();
        let Some(table) = self.address_of(directory) else { return Some(libraries) };
        for index in 0..MOST_LIBRARIES {
            match fields(self.record(file, table, index)?) {
                (0, _) => return Some(libraries),
                (name, list) => libraries.push((self.offset(name)?, list)),
            }
        }
        None
    }

    fn want_symbols<T: ImageThunkData>(
        &self,
        file: &mut Window<'_>,
        list: u32,
        wanted: &mut WantedNames,
        spare: &mut Range<usize>,
    ) -> Option<()> {
        const HINT_SIZE: u32 = 2;
        for (index, _) in (0..).zip(spare) {
            let entry: T = self.record(file, list, index)?;
            if entry.raw() == 0 {
                return Some(());
            } else if !entry.is_ordinal() {
                wanted.add(self.offset(entry.address() + HINT_SIZE)?, Purpose::Import)?;
            }
        }
        None
    }

    /// MSVC keeps debug information in a separate file. MinGW embeds it in sections that are never
    /// loaded, and whose names are too long for the table, which holds `/OFFSET` instead.
    fn debug_size(&self) -> u64 {
        let sections = self.sections.iter();
        sections
            .filter(|section| section.name.starts_with(b"/") || section.name.starts_with(b".debug"))
            .filter(|section| {
                section.characteristics.get(Le).contains(pe::IMAGE_SCN_MEM_DISCARDABLE)
            })
            .map(|section| u64::from(section.size_of_raw_data.get(Le)))
            .sum()
    }
}
