//! Mach-O: macOS and iOS, with one architecture or several.

use object::read::macho::{
    FatArch, LoadCommandData, LoadCommandVariant, MachHeader, MachOFatFile, Nlist, Segment,
};
use object::{Endianness, U32, macho};

use super::binary::{Architecture, Condition, Needed, Role, Slice, SystemVersion};
use super::names::{LONGEST_SYMBOL, Purpose, WantedNames, concerns_python, until_nul};
use super::window::Window;

/// A Java class has a universal file's magic number, and its version, from 45, for a count.
const MOST_SLICES: usize = 16;
const LARGEST_COMMANDS: u64 = 1 << 20;
/// C names have it in Mach-O's tables.
const SYMBOL_PREFIX: &[u8] = b"_";

pub fn read(file: &mut Window<'_>) -> Option<Vec<Slice>> {
    let head = file.up_to(0, 1024)?;
    let universal = locate::<macho::FatArch32>(head).or_else(|| locate::<macho::FatArch64>(head));
    let Some(parts) = universal else { return Some(vec![read_slice(file, 0)?]) };
    let read_part = |(architecture, start, size)| {
        // What is not Mach-O in a file that is whole is a static library.
        let is_whole = file.holds(start, size);
        let slice = read_slice(file, start).unwrap_or(Slice { architecture, ..Slice::default() });
        if is_whole { slice } else { Slice { condition: Condition::Truncated, ..slice } }
    };
    Some(parts.into_iter().map(read_part).collect())
}

/// The architecture, start and size of each slice of a universal file.
fn locate<A: FatArch>(head: &[u8]) -> Option<Vec<(Architecture, u64, u64)>> {
    let parts = MachOFatFile::<A>::parse(head).ok()?.arches();
    let locate =
        |part: &A| (architecture(part.cputype()), part.offset().into(), part.size().into());
    (1..=MOST_SLICES).contains(&parts.len()).then(|| parts.iter().map(locate).collect())
}

fn read_slice(file: &mut Window<'_>, start: u64) -> Option<Slice> {
    read_as::<macho::MachHeader64<Endianness>>(file, start)
        .or_else(|| read_as::<macho::MachHeader32<Endianness>>(file, start))
}

fn read_as<H: MachHeader<Endian = Endianness>>(file: &mut Window<'_>, start: u64) -> Option<Slice> {
    let header = *H::parse(file.bytes(start, size_of::<H>() as u64)?, 0).ok()?;
    let endian = header.endian().ok()?;
    let role = match header.filetype(endian) {
        macho::MH_DYLIB | macho::MH_BUNDLE => Role::Library,
        macho::MH_EXECUTE => Role::Executable,
        _ => Role::Other,
    };
    let slice =
        Slice { architecture: architecture(header.cputype(endian)), role, ..Slice::default() };
    let end = size_of::<H>() as u64 + u64::from(header.sizeofcmds(endian));
    let mut reader = Reader { header, endian, start, end, slice, exports: (0, 0), symbols: None };

    let has_commands = reader.read_commands(file).is_some();
    if !file.holds(start, reader.end) {
        reader.slice.condition = Condition::Truncated;
    } else if !has_commands
        || reader.read_exports(file).and_then(|()| reader.read_symbols(file)).is_none()
    {
        reader.slice.condition = Condition::Unread;
    }
    Some(reader.slice)
}

struct Reader<H> {
    header: H,
    endian: Endianness,
    /// Of the slice in the file. The other offsets are from here.
    start: u64,
    /// Of what the loader maps.
    end: u64,
    slice: Slice,
    /// The offset and size of the trie of exports.
    exports: (u32, u32),
    symbols: Option<macho::SymtabCommand<Endianness>>,
}

impl<H: MachHeader<Endian = Endianness>> Reader<H> {
    fn read_commands(&mut self, file: &mut Window<'_>) -> Option<()> {
        let bytes = file.bytes(self.start, self.end.min(LARGEST_COMMANDS))?;
        let mut commands = self.header.load_commands(self.endian, bytes, 0).ok()?;
        while let Some(command) = commands.next().ok()? {
            self.read_command(command)?;
        }
        Some(())
    }

    fn read_command(&mut self, command: LoadCommandData<'_, Endianness>) -> Option<()> {
        let (endian, slice) = (self.endian, &mut self.slice);
        let text = |string| command.string(endian, string).ok().map(until_nul);
        if let Some((segment, _)) = H::Segment::from_command(command).ok()? {
            let (offset, size) = segment.file_range(endian);
            self.end = self.end.max(if size > 0 { offset.saturating_add(size) } else { 0 });
            if segment.name() == b"__DWARF" {
                slice.debug_size = size;
            }
        }
        match command.variant().ok()? {
            LoadCommandVariant::Dylib(library) => {
                let flags = command.dylib_use_flags(endian, library).ok()?;
                let is_optional =
                    matches!(command.cmd(), macho::LC_LOAD_WEAK_DYLIB | macho::LC_LAZY_LOAD_DYLIB)
                        || flags.is_some_and(|flags| flags.contains(macho::DYLIB_USE_WEAK_LINK));
                slice.needed.push(Needed { name: text(library.dylib.name)?, is_optional });
            }
            LoadCommandVariant::IdDylib(own) => slice.own_name = text(own.dylib.name),
            LoadCommandVariant::Rpath(rpath) => slice.search_paths.push(text(rpath.path)?),
            LoadCommandVariant::BuildVersion(build, _)
                if build.platform.get(endian) == macho::PLATFORM_MACOS =>
            {
                slice.minimum_macos = Some(version(build.minos.get(endian)));
            }
            LoadCommandVariant::VersionMin(minimum)
                if command.cmd() == macho::LC_VERSION_MIN_MACOSX =>
            {
                slice.minimum_macos = Some(version(minimum.version.get(endian)));
            }
            LoadCommandVariant::Symtab(symbols) => self.symbols = Some(*symbols),
            LoadCommandVariant::DyldInfo(info) => {
                self.exports = (info.export_off.get(endian), info.export_size.get(endian));
            }
            LoadCommandVariant::LinkeditData(data)
                if command.cmd() == macho::LC_DYLD_EXPORTS_TRIE =>
            {
                self.exports = (data.dataoff.get(endian), data.datasize.get(endian));
            }
            _ => {}
        }
        Some(())
    }

    /// The loader looks in the trie, and `strip` may take out of the symbol table what is there.
    fn read_exports(&mut self, file: &mut Window<'_>) -> Option<()> {
        /// Names share their starts in a trie, so that all of them may be far longer than it is.
        const MOST_EXPANSION: usize = 64;
        const MOST_EXPORTS: usize = 1 << 14;
        let (offset, size) = self.exports;
        let trie = file.bytes(self.start + u64::from(offset), size.into())?;
        let whole = macho::LinkeditDataCommand {
            cmd: U32::new(self.endian, macho::LC_DYLD_EXPORTS_TRIE),
            cmdsize: U32::new(self.endian, 0),
            dataoff: U32::new(self.endian, 0),
            datasize: U32::new(self.endian, size),
        };
        let mut spare_bytes = trie.len() * MOST_EXPANSION;
        for export in whole.exports_trie(self.endian, trie).ok()? {
            let export = export.ok()?;
            spare_bytes = spare_bytes.checked_sub(export.name().len())?;
            let name =
                export.name().strip_prefix(SYMBOL_PREFIX).filter(|name| concerns_python(name));
            self.slice.python_exports.extend(
                name.map(|name| until_nul(&name[..name.len().min(LONGEST_SYMBOL as usize)])),
            );
            (self.slice.python_exports.len() < MOST_EXPORTS).then_some(())?;
        }
        Some(())
    }

    fn read_symbols(&mut self, file: &mut Window<'_>) -> Option<()> {
        let (endian, Some(command)) = (self.endian, self.symbols) else { return Some(()) };
        let table = self.start + u64::from(command.symoff.get(endian));
        let mut wanted = WantedNames::default();
        for index in 0..command.nsyms.get(endian) {
            let symbol: H::Nlist = file.record(table, index.into())?;
            let purpose = match symbol.is_undefined() {
                _ if symbol.is_stab() || !symbol.n_type().contains(macho::N_EXT) => continue,
                true if symbol.n_desc(endian).contains(macho::N_WEAK_REF) => continue,
                true => Purpose::Import,
                false => Purpose::Export,
            };
            wanted.add(symbol.n_strx(endian), purpose)?;
        }
        let strings = self.start + u64::from(command.stroff.get(endian));
        wanted.read(file, strings, SYMBOL_PREFIX, &mut self.slice).map(drop)
    }
}

fn version(packed: macho::Version) -> SystemVersion {
    SystemVersion(packed.major().into(), packed.minor().into())
}

fn architecture(cpu: macho::CpuType) -> Architecture {
    match cpu {
        macho::CPU_TYPE_X86 => Architecture::X86,
        macho::CPU_TYPE_X86_64 => Architecture::X86_64,
        macho::CPU_TYPE_ARM => Architecture::Arm,
        macho::CPU_TYPE_ARM64 => Architecture::Arm64,
        macho::CPU_TYPE_POWERPC => Architecture::PowerPc,
        macho::CPU_TYPE_POWERPC64 => Architecture::PowerPc64,
        _ => Architecture::Other,
    }
}
